import type { Client } from '../gateway/api/client.ts';
import type { Overview } from '../gateway/api/overview.ts';
import { problemOf, type Problem } from '../gateway/core/errors.ts';
import { Emitter } from '../gateway/core/events.ts';
import type { KeptTranscripts } from '../gateway/library/reader/kept-transcripts.ts';
import { countOf } from '../webview/wording.ts';
import { dotted } from './plain-text.ts';

export type KeptTranscript = KeptTranscripts['transcripts'][number];

/** What bots have kept in their own databases. It is read only when asked for. */
export class BotStores {
  readonly changes = new Emitter<void>();
  readonly readings = new Map<string, KeptTranscripts | { problem: Problem }>();

  constructor(private readonly client: Client) {}

  async read(name: string): Promise<KeptTranscripts | { problem: Problem }> {
    const reading = await this.client('readBotStore', { name }).catch((error: unknown) => ({
      problem: problemOf(error),
    }));
    this.readings.set(name, reading);
    this.changes.emit();
    return reading;
  }
}

/** A bot's key for a user is often the account, which the gateway can put a name to. */
export function nameBehind(userKey: string, { threads, users }: Overview): string | undefined {
  const thread = threads.find(
    ({ platform, account, group }) => !group && [account, `${platform}:${account}`].includes(userKey),
  );
  return users.find(({ key }) => key === (thread?.user ?? userKey))?.name;
}

export function sidesOf({ entries, unreadable }: KeptTranscript): { summary: string; isOneSided: boolean } {
  const [user, bot] = ['user', 'assistant'].map((side) => entries.filter(({ role }) => role === side).length);
  return {
    summary: dotted(
      `${user} from the user, ${bot} from the bot`,
      unreadable > 0 && countOf(unreadable, 'unreadable entry', 'unreadable entries'),
    ),
    isOneSided: user === 0 || bot === 0,
  };
}
