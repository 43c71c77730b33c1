import type { Message } from '../../../core/message.ts';
import type { Call, Family } from '../call.ts';
import { edit, requireEditableContent } from '../editing.ts';
import { badRequest, postponed } from '../errors.ts';
import { keepsApart, parseInputMedia } from '../input-media.ts';
import { FOREVER_SECONDS, locationContent, readPoint, readTracking } from '../places.ts';
import { nativeOf } from '../wire/message.ts';
import { canHaveCaption, captionFields, readCaption, readText } from '../wording.ts';

const REPLACEABLE = new Set([undefined, 'photo', 'video', 'animation', 'audio', 'document']);

export const edits = {
  editMessageText(call) {
    const content = postponed(() => readText(call, call.params, 'MESSAGE_TOO_LONG'));
    return edit(call, (message) => {
      requireEditableContent(call, message);
      if (message.media) badRequest('there is no text in the message to edit');
      // The old text's link preview options go with it.
      return { native: {}, ...content() };
    });
  },

  editMessageCaption(call) {
    const caption = postponed(() => readCaption(call, call.params, 'MEDIA_CAPTION_TOO_LONG'));
    return edit(call, (message) => {
      requireEditableContent(call, message);
      if (!canHaveCaption(message)) badRequest('there is no caption in the message to edit');
      return captionFields(message, caption(), call.params);
    });
  },

  editMessageMedia(call) {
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
    return edit(call, change, refusal);
  },

  editMessageReplyMarkup: (call) => edit(call, () => ({})),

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

/** Gives the time at which the location stops being live. */
function requireLive(call: Call, message: Message): number {
  requireEditableContent(call, message);
  return nativeOf(message).liveUntil ?? badRequest('there is no live location in the message to edit');
}
