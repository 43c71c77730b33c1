import type { Message } from '../../../core/message.ts';
import type { Call, Family } from '../call.ts';
import { edit, requireEditableContent } from '../editing.ts';
import { requireEphemeral } from '../ephemeral.ts';
import { badRequest, postponed } from '../errors.ts';
import { keepsApart, parseInputMedia } from '../input-media.ts';
import { FOREVER_SECONDS, locationContent, readPoint, readTracking } from '../places.ts';
import { readRichMessage } from '../rich/blocks.ts';
import { nativeOf } from '../wire/message.ts';
import { canHaveCaption, captionFields, readCaption, readText } from '../wording.ts';

const REPLACEABLE = new Set([undefined, 'photo', 'video', 'animation', 'audio', 'document']);

export const edits = {
  editMessageText: (call) => editText(call),
  editMessageCaption: (call) => editCaption(call),
  editMessageMedia: (call) => editMedia(call),
  editMessageReplyMarkup: (call) => edit(call, () => ({})),

  editEphemeralMessageText: (call) => done(editText(call, requireEphemeral)),
  editEphemeralMessageCaption: (call) => done(editCaption(call, requireEphemeral)),
  editEphemeralMessageMedia: (call) => done(editMedia(call, requireEphemeral)),
  editEphemeralMessageReplyMarkup: (call) => done(edit(call, () => ({}), undefined, requireEphemeral)),

  deleteEphemeralMessage(call) {
    call.core.threads.amend(requireEphemeral(call), { isDeleted: true });
    return true;
  },

  editMessageLiveLocation(call) {
    const { params } = call;
    const point = postponed(() => readPoint(params, 'invalid live location specified'));
    return edit(call, (message) => {
      const current = Math.round((requireLive(call, message) - message.timestamp) / 1000);
      const period = params.integer('live_period', 0, 0, FOREVER_SECONDS) || current;
      return locationContent(
        point(),
        { live_period: period, ...readTracking(params) },
        params.integer('live_period') > 0 ? message.timestamp + period * 1000 : nativeOf(message).liveUntil,
      );
    });
  },

  stopMessageLiveLocation: (call) =>
    edit(call, (message) => {
      requireLive(call, message);
      return locationContent(message.location ?? { latitude: 0, longitude: 0 }, {}, 0);
    }),
} satisfies Family;

/** The bot is not given an ephemeral message back. */
const done = (_edited: unknown) => true as const;

function editText<Shape>(call: Call, find?: typeof requireEphemeral): Shape | true {
  const rich = call.params.json('rich_message', "can't parse rich message JSON object");
  const content = postponed(() =>
    rich ? readRichMessage(call, rich) : readText(call, call.params, 'MESSAGE_TOO_LONG'),
  );
  const change = (message: Message) => {
    requireEditableContent(call, message);
    if (message.media?.kind === 'game' && !rich)
      return { ...content(), native: undefined, showsScores: false };
    if (message.media) badRequest('there is no text in the message to edit');
    // The old text's link preview options go with it.
    return { native: {}, ...content() };
  };
  return edit(call, change, undefined, find);
}

function editCaption<Shape>(call: Call, find?: typeof requireEphemeral): Shape | true {
  const caption = postponed(() => readCaption(call, call.params, 'MEDIA_CAPTION_TOO_LONG'));
  const change = (message: Message) => {
    requireEditableContent(call, message);
    if (!canHaveCaption(message)) badRequest('there is no caption in the message to edit');
    return captionFields(message, caption(), call.params);
  };
  return edit(call, change, undefined, find);
}

function editMedia<Shape>(call: Call, find?: typeof requireEphemeral): Shape | true {
  const refusal = "message media can't be edited";
  call.params.required('media');
  const parsed = parseInputMedia(
    call,
    call.params.json('media', "can't parse input media JSON object"),
    'edit',
  );
  const change = ({ media, albumId }: Message) => {
    if (!REPLACEABLE.has(media?.kind)) badRequest(refusal);
    const content = parsed();
    const [from, to] = [media?.kind, content.media?.kind];
    if (albumId && to === 'animation') badRequest("message content type can't be used in an album");
    if (albumId && from !== to && [from, to].some(keepsApart))
      badRequest("can't change media type in the album");
    return content;
  };
  return edit(call, change, refusal, find);
}

/** Gives the time at which the location stops being live. */
function requireLive(call: Call, message: Message): number {
  requireEditableContent(call, message);
  return nativeOf(message).liveUntil ?? badRequest('there is no live location in the message to edit');
}
