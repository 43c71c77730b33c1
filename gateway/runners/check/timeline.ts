import type { GatewayEvent } from '../../api/events.ts';
import { describeMessage } from '../../core/message-text.ts';
import type { Call } from '../../testing/traffic/schema.ts';
import { quoted } from './drill.ts';
import type { Chat } from './exchange.ts';
import type { Moment } from './report.ts';
import type { Scene } from './scene.ts';

const MAX_MOMENTS = 30;
const SELF = 'Threadlab';

type Line = Omit<Moment, 'atMs'>;

function describeCall(call: Call, whose: string[]): Line | undefined {
  const { direction, method, state, status = 0, reason, bot } = call;
  const isPlain = state === 'done' && status < 400;
  // A plain send shows as its message.
  if (isPlain && (call.isSend || whose.length === 0 || method === 'status')) return undefined;
  const result = isPlain ? '' : state === 'done' ? `: ${status} ${reason ?? ''}` : `: ${state}`;
  const about = whose.length > 0 ? ` (${whose.join(', ')})` : '';
  return direction === 'to-bot'
    ? { who: SELF, what: `delivers by ${method}${about}${result}`.trimEnd() }
    : { who: bot, what: `calls ${method}${about}${result}`.trimEnd() };
}

function describeEvent(event: GatewayEvent, chats: Map<string, Chat>): Line | undefined {
  const nameIn = (threadId: string) => chats.get(threadId)?.person.name;
  switch (event.type) {
    case 'message': {
      const { message } = event;
      const [name, text] = [nameIn(message.threadId), quoted(describeMessage(message))];
      if (name === undefined) return undefined;
      return message.role === 'user'
        ? { who: name, what: text }
        : { who: message.author, what: `to ${name}: ${text}` };
    }
    case 'call':
      return describeCall(
        event.call,
        event.call.threadIds.flatMap((id) => nameIn(id) ?? []),
      );
    case 'bot':
      if (event.state === 'running') return { who: event.bot, what: 'is connected' };
      return event.problem && { who: SELF, what: event.problem.message };
    default:
      return undefined;
  }
}

/** The scene's messages and calls. A line that repeats is counted, and the middle of a long story is cut. */
export function timelineOf({ entries, startedAt }: Scene, chats: Map<string, Chat>): Moment[] {
  const runs: (Moment & { count: number })[] = [];
  for (const entry of entries) {
    const line = 'note' in entry ? { who: SELF, what: entry.note } : describeEvent(entry.event, chats);
    const last = runs.at(-1);
    if (!line) continue;
    if (last?.who === line.who && last.what === line.what) last.count++;
    else runs.push({ ...line, atMs: entry.at - startedAt, count: 1 });
  }
  const moments = runs.map(({ count, what, ...rest }) => ({
    ...rest,
    what: count > 1 ? `${what} (${count} times)` : what,
  }));
  const excess = moments.length - MAX_MOMENTS;
  const cut = moments[MAX_MOMENTS / 2];
  if (excess > 1 && cut)
    moments.splice(MAX_MOMENTS / 2, excess, { atMs: cut.atMs, who: '…', what: `${excess} more` });
  return moments;
}
