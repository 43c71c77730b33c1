import type { Overview } from '../../gateway/api/overview.ts';
import { countOf } from '../../gateway/core/wording.ts';
import type { KeptTranscript } from '../../gateway/library/reader/schema.ts';
import { dotted } from '../../webview/plain-text.ts';

export interface Comparison {
  /** The user's, if the bot's key for them is one that the gateway knows. Otherwise that key. */
  name: string;
  summary: string;
  isOneSided: boolean;
}

/** Sets a transcript that a bot kept against what the gateway saw in that user's private chats with it. */
export function compare(
  { userKey, entries, unreadable }: KeptTranscript,
  bot: string,
  overview: Pick<Overview, 'threads' | 'users'>,
): Comparison {
  const threads = overview.threads.filter(
    ({ bot: owner, group, user, platform, account }) =>
      owner === bot && !group && [user, account, `${platform}:${account}`].includes(userKey),
  );
  const user = overview.users.find(({ key }) => key === (threads[0]?.user ?? userKey));
  const seen = threads.reduce((sum, { messageCount }) => sum + messageCount, 0);
  const countFrom = (side: string) => entries.filter(({ role }) => role === side).length;
  const [fromUser, fromBot] = [countFrom('user'), countFrom('assistant')];
  return {
    name: user?.name ?? userKey,
    summary: dotted(
      `${fromUser} from the user, ${fromBot} from the bot`,
      unreadable > 0 && countOf(unreadable, 'unreadable entry', 'unreadable entries'),
      user && `the gateway saw ${seen}`,
    ),
    isOneSided: (fromUser === 0) !== (fromBot === 0),
  };
}
