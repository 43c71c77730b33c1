import { refuse } from '../../core/errors.ts';
import type { Thread } from '../../core/model.ts';
import type { Telegram } from './call.ts';
import { botUser } from './wire/parties.ts';

/** The command that a user's app sends for https://core.telegram.org/bots/features#deep-linking. */
export function textOfLink(telegram: Telegram, thread: Thread, { pathname, searchParams }: URL): string {
  const { username } = botUser(telegram, thread.bot);
  const named = searchParams.get('domain') ?? pathname.replaceAll('/', '');
  if (named.toLowerCase() !== username.toLowerCase()) {
    const fix = `If that is its real name, set "telegram": {"username": "${named}"} for it.`;
    refuse(`The link is for @${named}, and the bot is @${username}.`, fix);
  }
  const payload =
    searchParams.get(thread.group ? 'startgroup' : 'start') ??
    (thread.group
      ? refuse('That link opens a private chat.', 'Open it there, or use one with "startgroup".')
      : refuse('That link adds the bot to a group.', 'Open it in a group, or use one with "start".'));
  if (!/^[\w-]{0,64}$/.test(payload)) {
    const fix = 'Keep to 64 of A-Z, a-z, 0-9, _ and -, as base64url does.';
    refuse('Telegram would not pass the link’s parameter on.', fix);
  }
  return `/start${thread.group ? `@${username}` : ''} ${payload}`.trim();
}
