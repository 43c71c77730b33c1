import { randomBytes, randomInt } from 'node:crypto';
import { isAdmin, isChannel, isPresent } from '../../core/membership.ts';
import type { Thread } from '../../core/model.ts';
import type { PlatformRules } from '../../core/platform.ts';
import { newPhoneNumber, WHATSAPP_CHAT_RULES } from '../shared/whatsapp-rules.ts';

export const newGroupAddress = () => `120363${randomInt(10 ** 11, 10 ** 12)}`;

export const isBlockedByBot = ({ native }: Thread) => native?.isBlockedByBot === true;

/** The events that a linked device hears of. Joining and leaving reach it as their service messages. */
const delivers: PlatformRules['delivers'] = (thread, event, message) => {
  const { group } = thread;
  if (isBlockedByBot(thread) && message?.role !== 'assistant') return false;
  if (
    isChannel(thread) &&
    ((message?.service && !message.raw) || !['message', 'edit', 'deletion'].includes(event.kind))
  )
    return false;
  // Of its own change to a private chat, the bot has had Baileys' echo.
  if (message?.change) return group ? isPresent(group.bot) : message.role === 'user';
  if (message?.call) return true;
  if (event.kind === 'join-request') return group !== undefined && isAdmin(group.bot);
  const service = event.kind === 'message' ? message?.service : undefined;
  const isBotPresent = !group || isPresent(group.bot);
  if (service && !message?.raw)
    return ['joined', 'left'].includes(service.kind) && (isBotPresent || service.user === undefined);
  if (event.kind !== 'membership')
    return isBotPresent && ['message', 'edit', 'reaction', 'deletion', 'vote'].includes(event.kind);
  return (
    isBotPresent && isPresent(event.from) && isPresent(event.to) && isAdmin(event.from) !== isAdmin(event.to)
  );
};

export const whatsappRules: PlatformRules = {
  ...WHATSAPP_CHAT_RULES,
  newAccount: newPhoneNumber,
  newGroupAddress,
  newMessageId: () => `3EB0${randomBytes(9).toString('hex').toUpperCase()}`,
  retentionMs: () => 30 * 24 * 3_600_000,
  delivers,
  maxTextLength: 65_536,
  hasForms: true,
  pressIsReply: true,
  echoesOwnMessages: true,
  tellsOfDeletions: true,
};
