import type { User } from '@grammyjs/types';
import type { Span } from '../../core/content.ts';
import type { Message } from '../../core/message.ts';
import type { Call, Content } from './call.ts';
import { badContent, badRequest, TelegramError } from './errors.ts';
import { formatText } from './formatting/index.ts';
import { parseLinkPreview } from './link-preview.ts';
import type { Params } from './params.ts';
import { telegramRules } from './rules.ts';
import { nativeOf } from './wire/message.ts';
import { botUser, wireUser } from './wire/parties.ts';

interface Wording {
  text: string;
  spans: Span[];
}

/** What the server finds wrong with a text by itself. The rest is found by TDLib. */
const PARSING = /^(can't parse|unsupported parse_mode|text is too long|text must be encoded)/;

/** Text with its parse mode or its entities, whose parameters are named as in `fields`. */
export function readFormatted(
  call: Call,
  params: Params,
  fields: [text: string, mode: string, entities: string],
  allowEmpty: boolean,
): Wording {
  try {
    const { text, entities } = formatText(params.text(fields[0]), {
      parseMode: params.text(fields[1]),
      entities: params.json(fields[2]),
      allowEmpty,
      findUser: (id) => findUser(call, id),
    });
    return { text, spans: entities.map((entity) => ({ ...entity })) };
  } catch (error) {
    if (!(error instanceof TelegramError)) throw error;
    const reason = error.message.replace('Bad Request: ', '');
    return PARSING.test(reason) ? badRequest(reason) : badContent(reason);
  }
}

/** `tooLong` differs: a send is refused by TDLib, and an edit by the server behind it. */
export function readText(
  call: Call,
  params = call.params,
  tooLong = 'message is too long',
  name = 'text',
): Content {
  const previewFields = parseLinkPreview(params);
  if (params.text(name) === '') badRequest('message text is empty');
  const { text, spans } = within(
    readFormatted(call, params, [name, 'parse_mode', 'entities'], false),
    telegramRules.maxTextLength,
    tooLong,
  );
  const fields = previewFields(text, spans);
  return fields ? { text, spans, native: { fields } } : { text, spans };
}

export function readCaption(
  call: Call,
  params = call.params,
  tooLong = 'message caption is too long',
): Wording {
  return within(
    readFormatted(call, params, ['caption', 'parse_mode', 'caption_entities'], true),
    telegramRules.maxCaptionLength,
    tooLong,
  );
}

function within(wording: Wording, limit: number, refusal: string): Wording {
  return wording.text.length > limit && [...wording.text].length > limit ? badContent(refusal) : wording;
}

/** A new caption for something. Only a caption that exists, on something to look at, can stand above it. */
export function captionFields(owner: Pick<Message, 'media' | 'native'>, caption: Wording, params: Params) {
  const native = nativeOf(owner);
  const isVisual = ['photo', 'video', 'animation', 'paid_media'].includes(owner.media?.kind ?? '');
  const isAbove = isVisual && caption.text !== '' && params.boolean('show_caption_above_media');
  return {
    ...caption,
    native: { ...native, fields: { ...native.fields, show_caption_above_media: isAbove || undefined } },
  };
}

/** Every member of a group has a private thread, so that is where a user is looked up. */
export function findUser(call: Call, id: number): User | undefined {
  const own = botUser(call, call.inbox.bot);
  const thread = call.core.ledger.state.currentThread(call.inbox, String(id));
  if (id === own.id) return own;
  return thread && !thread.group ? wireUser(call, thread, thread.user) : undefined;
}

export const canHaveCaption = ({ media }: Pick<Message, 'media'>) =>
  ['photo', 'video', 'animation', 'audio', 'voice', 'document', 'paid_media'].includes(media?.kind ?? '');
