import { botName, profileOf, readLanguage, updateProfile } from '../bot-profile.ts';
import type { Call, Family } from '../call.ts';
import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { cleanString, isBlank } from '../formatting/cleaning.ts';
import type { Params } from '../params.ts';
import { readAdminRights } from '../rights.ts';
import { wireAdminRights } from '../wire/members.ts';
import { botUser, isGuard } from '../wire/parties.ts';

/** Each text by its parameter, with its limit in code points. */
const TEXTS = {
  name: { maxLength: 64, refusal: 'BOT_TITLE_INVALID' },
  description: { maxLength: 512, refusal: 'BOT_DESC_INVALID' },
  short_description: { maxLength: 120, refusal: 'BOT_SHARETEXT_INVALID' },
};

export const profile = {
  getMe(call) {
    const { privacyMode, inlineMode, guestMode } = call.workspace.findBot(call.inbox.bot)?.telegram ?? {};
    return {
      ...botUser(call, call.inbox.bot),
      is_bot: true,
      can_join_groups: true,
      can_read_all_group_messages: !privacyMode,
      supports_inline_queries: Boolean(inlineMode),
      supports_guest_queries: Boolean(guestMode),
      can_connect_to_business: true,
      has_main_web_app: false,
      has_topics_enabled: false,
      allows_users_to_create_topics: false,
      can_manage_bots: false,
      supports_join_request_queries: isGuard(call, call.inbox.bot),
    };
  },

  setMyName: (call) => setText(call, 'name'),
  setMyDescription: (call) => setText(call, 'description'),
  setMyShortDescription: (call) => setText(call, 'short_description'),
  getMyName: (call) => ({ name: botName(call, call.inbox.bot, readLanguage(call.params)) }),
  getMyDescription: (call) => ({ description: getText(call, 'description') }),
  getMyShortDescription: (call) => ({ short_description: getText(call, 'short_description') }),

  setMyDefaultAdministratorRights(call) {
    const context = "can't parse ChatAdministratorRights";
    const given = call.params.json('rights', `${context} JSON object`);
    const kind = readChatKind(call.params);
    const rights = explained(context, () => {
      const fields = new Fields(
        given === undefined ? {} : given,
        'chatAdministratorRights must be an Object',
      );
      return readAdminRights((name) => fields.flag(name), kind);
    });
    const { defaultRights } = profileOf(call, call.inbox.bot);
    updateProfile(call, call.inbox.bot, { defaultRights: { ...defaultRights, [kind]: rights } });
    return true;
  },

  getMyDefaultAdministratorRights(call) {
    const kind = readChatKind(call.params);
    return wireAdminRights(kind, profileOf(call, call.inbox.bot).defaultRights[kind] ?? []);
  },
} satisfies Family;

const readChatKind = (params: Params) => (params.boolean('for_channels') ? 'channel' : 'supergroup');

function getText(call: Call, field: keyof typeof TEXTS): string {
  return profileOf(call, call.inbox.bot)[field][readLanguage(call.params)] ?? '';
}

/** An empty text removes the one for its language, but a bot must keep a name. */
function setText(call: Call, field: keyof typeof TEXTS): true {
  const language = readLanguage(call.params);
  const text = cleanString(call.params.text(field)).trim();
  const { maxLength, refusal } = TEXTS[field];
  const leavesNameless = field === 'name' && language === '' && isBlank(text);
  if (leavesNameless || [...text].length > maxLength) badRequest(refusal);
  const texts = profileOf(call, call.inbox.bot)[field];
  updateProfile(call, call.inbox.bot, { [field]: { ...texts, [language]: text } });
  return true;
}
