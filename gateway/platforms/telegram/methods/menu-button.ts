import type { MenuButton } from '@grammyjs/types';
import { profileOf, updateProfile } from '../bot-profile.ts';
import { checkHttpsLink } from '../buttons.ts';
import type { Call, Family } from '../call.ts';
import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { cleanString } from '../formatting/cleaning.ts';
import type { Params } from '../params.ts';
import { requireAccount } from '../participants.ts';

const BAD_BUTTON = "can't parse menu button";
const ALL_CHATS = '';

export const menuButton = {
  setChatMenuButton(call) {
    const [given, chat] = [readButton(call.params), readChat(call)];
    const { menuButtons } = profileOf(call, call.inbox.bot);
    updateProfile(call, call.inbox.bot, { menuButtons: { ...menuButtons, [chat]: checkButton(given) } });
    call.core.ledger.events.emit({ type: 'commands', bot: call.inbox.bot });
    return true;
  },

  getChatMenuButton(call) {
    const chat = readChat(call);
    const button = profileOf(call, call.inbox.bot).menuButtons[chat] ?? { type: 'default' };
    return chat === ALL_CHATS && button.type === 'default' ? { type: 'commands' } : button;
  },
} satisfies Family;

/** Only private chats have the button, so `chat_id` is read as a user's id. */
function readChat(call: Call): string {
  return call.params.has('chat_id') ? String(requireAccount(call, 'chat_id').id) : ALL_CHATS;
}

function readButton(params: Params): MenuButton {
  const given = params.json('menu_button', `${BAD_BUTTON} JSON object`);
  if (given === undefined) return { type: 'default' };
  return explained(BAD_BUTTON, () => {
    const button = new Fields(given, 'menuButton must be an Object');
    const type = button.string('type');
    if (type === 'default' || type === 'commands') return { type };
    if (type !== 'web_app') badRequest('menuButton has unsupported type');
    return { type, text: button.string('text'), web_app: { url: button.object('web_app').string('url') } };
  });
}

function checkButton(button: MenuButton): MenuButton {
  if (button.type !== 'web_app') return button;
  if (button.text === '') badRequest('menu button text must be non-empty');
  const url = checkHttpsLink(cleanString(button.web_app.url), 'menu button Web App');
  return { type: 'web_app', text: cleanString(button.text), web_app: { url } };
}
