import { z } from 'zod';
import { withoutTokens } from '../../core/secrets.ts';
import type { Telegram } from './call.ts';
import { badRequest } from './errors.ts';
import type { Params } from './params.ts';

/** The empty code holds the text for every language that has none of its own. */
const ByLanguage = z.record(z.string(), z.string()).default({});

const MenuButton = z.discriminatedUnion('type', [
  z.object({ type: z.literal('default') }),
  z.object({ type: z.literal('commands') }),
  z.object({ type: z.literal('web_app'), text: z.string(), web_app: z.object({ url: z.string() }) }),
]);

const BotProfile = z.object({
  name: ByLanguage,
  description: ByLanguage,
  short_description: ByLanguage,
  /** By chat id. The empty id holds the one for all other chats. */
  menuButtons: z.record(z.string(), MenuButton).default({}),
  /** The ids of kept files, newest first. */
  photos: z.array(z.string()).default([]),
  defaultRights: z.partialRecord(z.enum(['supergroup', 'channel']), z.array(z.string())).default({}),
});
type BotProfile = z.infer<typeof BotProfile>;

const keyOf = (bot: string) => `telegram-profile/${bot}`;
const BLANK = BotProfile.parse({});

/** The bot's name is in every message that it sends, so each stored value is parsed only once. */
const parsed = new WeakMap<object, BotProfile>();

/** How a bot has chosen to present itself. */
export function profileOf({ core }: Telegram, bot: string): BotProfile {
  const stored = core.ledger.state.settings.get(keyOf(bot));
  if (!stored) return BLANK;
  const profile = parsed.get(stored) ?? BotProfile.parse(stored);
  parsed.set(stored, profile);
  return profile;
}

export function updateProfile(telegram: Telegram, bot: string, changed: Partial<BotProfile>): void {
  const value = withoutTokens({ ...profileOf(telegram, bot), ...changed });
  telegram.core.ledger.commit({ type: 'setting', key: keyOf(bot), value });
}

export function botName(telegram: Telegram, bot: string, language = ''): string {
  const { name } = profileOf(telegram, bot);
  return name[language] || name[''] || bot;
}

/** The language that a text or a command menu is for. */
export function readLanguage(params: Params): string {
  const language = params.text('language_code');
  return /^([a-z]{2})?$/.test(language) ? language : badRequest('invalid language code specified');
}
