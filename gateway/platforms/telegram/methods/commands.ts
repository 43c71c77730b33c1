import type { BotCommand } from '@grammyjs/types';
import { withoutTokens } from '../../../core/secrets.ts';
import { readLanguage } from '../bot-profile.ts';
import type { Call, Family } from '../call.ts';
import { requireChat } from '../chats.ts';
import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { cleanString } from '../formatting/cleaning.ts';
import { Params } from '../params.ts';
import { findAccount } from '../participants.ts';

const MAX_COMMANDS = 100;
const MAX_COMMAND_LENGTH = 32;
const MAX_DESCRIPTION_LENGTH = 256;
const BROAD_SCOPES = new Set(['default', 'all_private_chats', 'all_group_chats', 'all_chat_administrators']);
const CHAT_SCOPES = new Set(['chat', 'chat_administrators', 'chat_member']);
const BAD_SCOPE = "can't parse BotCommandScope";

/** Who sees a menu. The scope is its type and its ids, joined by colons. */
interface Audience {
  scope: string;
  language: string;
}

export const commands = {
  setMyCommands(call) {
    const given = readCommands(call.params);
    const audience = readAudience(call);
    const list = given.map(cleanCommand);
    if (list.length > MAX_COMMANDS) badRequest('BOT_COMMANDS_TOO_MUCH');
    if (list.some(({ command }) => /[^a-z\d_]/.test(command))) badRequest('BOT_COMMAND_INVALID');
    return save(call, audience, list);
  },

  deleteMyCommands: (call) => save(call, readAudience(call), []),

  getMyCommands(call) {
    const audience = readAudience(call);
    return call.settings.of(call.inbox.bot).commands.find((menu) => isSame(menu, audience))?.list ?? [];
  },
} satisfies Family;

const isSame = (a: Audience, b: Audience) => a.scope === b.scope && a.language === b.language;

function save({ core, inbox, settings }: Call, audience: Audience, list: BotCommand[]): true {
  const others = settings.of(inbox.bot).commands.filter((menu) => !isSame(menu, audience));
  settings.update(inbox.bot, {
    commands: list.length > 0 ? [...others, { ...audience, list: withoutTokens(list) }] : others,
  });
  core.ledger.events.emit({ type: 'commands', bot: inbox.bot });
  return true;
}

function readCommands(params: Params): BotCommand[] {
  const given = params.json('commands', "can't parse commands JSON object");
  if (given === undefined) return [];
  if (!Array.isArray(given)) badRequest('expected an Array of BotCommand');
  return given.map((value: unknown) =>
    explained("can't parse BotCommand", () => {
      const fields = new Fields(value);
      return {
        command: fields.string('command'),
        description: fields.string('description'),
        is_ephemeral: fields.flag('is_ephemeral'),
      };
    }),
  );
}

function cleanCommand(given: BotCommand): BotCommand {
  const command = cleanString(given.command).trim().replace(/^\//, '');
  const description = cleanString(given.description).trim();
  checkLength('command', command, MAX_COMMAND_LENGTH);
  checkLength('command description', description, MAX_DESCRIPTION_LENGTH);
  return { command, description, ...(given.is_ephemeral && { is_ephemeral: true }) };
}

function checkLength(what: string, text: string, maxLength: number): void {
  if (text === '') badRequest(`${what} must be non-empty`);
  if ([...text].length > maxLength) badRequest(`${what} length must not exceed ${maxLength}`);
}

function readAudience(call: Call): Audience {
  return { scope: readScope(call), language: readLanguage(call.params) };
}

function readScope(call: Call): string {
  const given = call.params.json('scope', `${BAD_SCOPE} JSON object`);
  if (given === undefined) return 'default';
  const { type, chatId, userId } = explained(BAD_SCOPE, () => parseScope(given));
  if (chatId === undefined) return type;

  const { account, group } = requireChat({ ...call, params: new Params({ chat_id: chatId }) }, 'edit');
  if (!group && type !== 'chat') badRequest("can't use specified scope in private chats");
  if (userId === undefined) return `${type}:${account}`;
  return findAccount(call, userId) ? `${type}:${account}:${userId}` : badRequest('USER_ID_INVALID');
}

function parseScope(value: unknown): { type: string; chatId?: string; userId?: number } {
  const scope = new Fields(value, 'botCommandScope must be an Object');
  const type = scope.string('type');
  if (BROAD_SCOPES.has(type)) return { type };
  if (!CHAT_SCOPES.has(type)) badRequest('unsupported type specified');
  const chatId = scope.string('chat_id') || badRequest('empty chat_id specified');
  if (type !== 'chat_member') return { type, chatId };
  const userId = Number(scope.long('user_id'));
  return userId > 0 ? { type, chatId, userId } : badRequest('invalid user_id specified');
}
