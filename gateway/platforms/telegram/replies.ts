import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Call } from './call.ts';
import { findMessage, requireChat } from './chats.ts';
import { badRequest, postponed } from './errors.ts';
import { Fields } from './fields.ts';
import { Params } from './params.ts';
import type { Citation } from './wire/reply.ts';
import { readFormatted } from './wording.ts';

export interface Reply {
  /** The message replied to, if it is in the same chat. */
  original?: Message;
  citation?: Citation;
}

/** https://core.telegram.org/bots/api#replyparameters. The result finds the message, once the chat is known. */
export function parseReply(call: Call): (thread: Thread) => Reply {
  const { params } = call;
  if (!params.has('reply_parameters') && !params.has('reply_to_message_id')) return () => ({});
  const given = params.has('reply_parameters')
    ? Fields.of(params, 'reply_parameters', 'reply parameters')
    : new Fields({
        message_id: params.integer('reply_to_message_id', 0, 0, 2 ** 31 - 1),
        allow_sending_without_reply: params.boolean('allow_sending_without_reply'),
      });
  if (!given || given.isEmpty) return () => ({});
  const [chatId, id] = [
    given.string('chat_id', ''),
    given.integer('message_id', given.has('ephemeral_message_id') ? 0 : undefined),
  ];
  const isOptional = given.flag('allow_sending_without_reply');
  const reply = given.check({
    texts: ['quote', 'quote_parse_mode', 'poll_option_id'],
    integers: ['quote_position', 'checklist_task_id'],
  });
  const quote = postponed(() =>
    readFormatted(call, reply, ['quote', 'quote_parse_mode', 'quote_entities'], true),
  );

  return (thread) => {
    if (id <= 0) return {};
    const source = chatId
      ? requireChat({ ...call, params: new Params({ chat_id: chatId }) }, 'read')
      : thread;
    const original = findMessage(call, source, id);
    if (!original) return isOptional ? {} : badRequest('message to be replied not found');
    const range = findQuote(original, quote().text, reply.integer('quote_position'));
    const isExternal = source.account !== thread.account;
    return {
      ...(!isExternal && { original }),
      ...((isExternal || range) && { citation: { id, isExternal, range, editedAt: original.editedAt } }),
    };
  };
}

/** Of several matches, the one nearest to the position that the bot gave. */
function findQuote({ text, isTextless }: Message, quote: string, near: number): Citation['range'] {
  if (quote === '') return undefined;
  const [offset] = [text.lastIndexOf(quote, near), text.indexOf(quote, near)]
    .filter((index) => index >= 0 && !isTextless)
    .toSorted((a, b) => Math.abs(a - near) - Math.abs(b - near));
  return offset === undefined ? badRequest('QUOTE_TEXT_INVALID') : { offset, length: quote.length };
}
