import { z } from 'zod';
import type { Media } from './content.ts';
import { refuse } from './errors.ts';

export const Form = z
  .enum(['view-once', 'view-once-hidden', 'extended', 'status'])
  .describe(
    'For a linked device. `view-once`: a file that opens once. `view-once-hidden`: the same, kept from the bot. `extended`: a text with no link or quote, in the longer shape. `status`: a status update.',
  );
export type Form = z.infer<typeof Form>;

const VIEW_ONCE = { kinds: ['photo', 'video', 'voice'], named: 'a photo, a video or a voice note' };

const CONTENTS: Record<Form, { kinds: string[]; named: string }> = {
  'view-once': VIEW_ONCE,
  'view-once-hidden': VIEW_ONCE,
  extended: { kinds: ['text'], named: 'a text' },
  status: { kinds: ['text', 'animation', ...VIEW_ONCE.kinds], named: `a text, a GIF, ${VIEW_ONCE.named}` },
};

export const isViewOnce = ({ form }: { form?: Form }) => form === 'view-once' || form === 'view-once-hidden';

export const fitsForm = (form: Form, media?: Media) => CONTENTS[form].kinds.includes(media?.kind ?? 'text');

export function requireForm(form: Form, media: Media | undefined, groupKind: string | undefined): void {
  if (!fitsForm(form, media))
    refuse(`The form "${form}" is for ${CONTENTS[form].named}.`, 'Send that, or use another form.');
  if (form === 'status' ? groupKind : form !== 'extended' && groupKind === 'channel')
    refuse(`The form "${form}" is not for this kind of chat.`, 'Send it in the user’s private chat.');
}
