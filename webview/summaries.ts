import prettyMs from 'pretty-ms';
import type { Client } from '../gateway/api/client.ts';
import type { Overview } from '../gateway/api/overview.ts';
import type { BotInfo, ThreadInfo } from '../gateway/api/schemas.ts';
import type { Call } from '../gateway/network/traffic/schema.ts';
import type { ChatTarget } from './chat-target.ts';
import { MAX_PAGE_SIZE } from './message-window.ts';
import { dotted } from './plain-text.ts';
import { BOT_STATE_NAMES, nameAmong, PLATFORM_NAMES } from './wording.ts';

// What the editor's views and the workbench's lists say of bots, users, threads and calls.

/** Whether there is something to stop. */
export const isUp = ({ state, pid }: BotInfo) =>
  state !== 'stopped' && (state !== 'failed' || pid !== undefined);

export const describeBotState = ({ state, isDebugging, queued }: BotInfo) =>
  dotted(
    BOT_STATE_NAMES[state],
    isDebugging && 'debugging',
    state !== 'running' && queued > 0 && `${queued} waiting`,
  );

export const privateThreadsOf = (overview: Overview, user: string) =>
  overview.threadsOf(user).filter(({ group }) => !group);

export const notesOn = ({ bot, group, isBlocked }: ThreadInfo) =>
  dotted(
    group && bot,
    group?.kind === 'channel' && 'channel',
    group?.upgradedTo && 'before its upgrade',
    isBlocked && 'blocked',
  );

export const tally = (count: number, what: string) => count > 0 && `${count} ${what}`;

export function titleOfTarget({ users, threads }: Overview, target: ChatTarget): string {
  const group = threads.find(({ id }) => id === target.groupId)?.group;
  return `${group?.title ?? nameAmong(users, target.user)} · ${target.bot} · ${PLATFORM_NAMES[target.platform]}`;
}

export const describeOutcome = ({ status, state, durationMs }: Call) =>
  dotted(
    status?.toString(),
    state !== 'done' && state,
    durationMs !== undefined && prettyMs(Math.round(durationMs)),
  );

export function describeWay({ bot, service, platform, direction }: Call): string {
  const peer = platform ? PLATFORM_NAMES[platform] : service;
  return direction === 'to-bot' ? `${peer} → ${bot}` : `${bot} → ${peer}`;
}

/**
 * Where a call stands in a thread: at the first message that it carried. One with none, such as a refused send,
 * stands after the newest message that earlier calls carried.
 */
export async function placeOfCall(client: Client, call: Call, threadId: string): Promise<number | undefined> {
  if (call.messageIds.length > 0) return call.messageIds[0];
  const { calls } = await client('listCalls', { threadId, limit: MAX_PAGE_SIZE });
  const ids = calls.flatMap(({ id, threadIds, messageIds }) =>
    id < call.id && threadIds.length === 1 ? messageIds : [],
  );
  return ids.length > 0 ? Math.max(...ids) : undefined;
}
