import type { FaultInput } from './schema.ts';

const NOUNS = new Map<string | undefined, [one: string, many: string]>([
  [undefined, ['call', 'calls']],
  ['send', ['send', 'sends']],
  ['deliver', ['delivery', 'deliveries']],
  ['status', ['status webhook', 'status webhooks']],
]);
const IMPLIED_METHODS: Record<string, string> = { 'deliver-twice': 'deliver', withhold: 'status' };

/** One line, such as "Refuse the next send with 429 (retry after 1 s) · shop". It names no thread. */
export function describeFault(fault: FaultInput & { hits?: number; held?: number }): string {
  const { bot, platform, service = platform, threadId, held } = fault;
  const notes = [bot, service, threadId && 'one chat', held && `${held} held`];
  return [actionOf(fault), ...notes.filter(Boolean)].join(' · ');
}

function actionOf(fault: FaultInput & { hits?: number }): string {
  const { kind, method = IMPLIED_METHODS[kind], count, hits = 0 } = fault;
  const [one, many] = NOUNS.get(method) ?? [`${method} call`, `${method} calls`];
  // One that is used up is listed only for what it still holds.
  const left = count && (count - hits || count);
  const next = count === hits ? '' : 'next ';
  const calls = left ? `the ${next}${left === 1 ? one : `${left} ${many}`}` : `every ${one}`;
  switch (fault.kind) {
    case 'refuse':
      return `Refuse ${calls} with ${fault.status}${fault.retryAfter ? ` (retry after ${fault.retryAfter} s)` : ''}`;
    case 'delay':
      return `Delay ${calls} by ${fault.by}`;
    case 'hold':
      return `Hold ${calls}`;
    case 'lose-response':
      return `Lose the response to ${calls}`;
    case 'deliver-twice':
      return `Repeat ${calls}`;
    case 'withhold':
      return `Withhold ${calls}`;
    case 'cut':
      return `Cut the connection of ${calls}`;
    case 'flood-limits':
      return 'Enforce flood limits';
    case 'kill':
      return `Kill the bot ${fault.when} ${calls}`;
  }
}
