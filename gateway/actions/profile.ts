import { z } from 'zod';
import { Media } from '../core/content.ts';
import { refuse } from '../core/errors.ts';
import { appsWith } from '../platforms/registry.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { attachmentFields, attachmentOf, exportAttachment } from './attachments.ts';
import { as, fields, given, mistake } from './fields.ts';
import { ById, defineRoute, threadWith } from './route.ts';
import { decodeUpload, storeUpload, Upload, UPLOAD_BODY_LIMIT } from './sending.ts';

const Bio = z.string().max(140).optional();

const route = defineRoute({
  name: 'setProfile',
  method: 'POST',
  path: '/threads/:id/profile',
  summary: 'Sets the user’s bio, or adds a photo or an audio file to their profile',
  bodyLimit: UPLOAD_BODY_LIMIT,
  params: ById,
  input: z.strictObject({ bio: Bio, file: Upload.extend({ kind: z.enum(['photo', 'audio']) }).optional() }),
  apply({ id, bio, file }, { core, wires }) {
    const thread = threadWith(core, id, 'profiles', 'profiles to set');
    if (thread.group) refuse('A group has no profile.', 'Use the user’s private chat.');
    const media = file && storeUpload(core, decodeUpload(file));
    wires[thread.platform].addToProfile?.(thread, { bio, media });
    core.ledger.commitAll(core.speakers.act(thread, { kind: 'profile', user: thread.user, bio, media }));
  },
});

export const profile = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'profile',
      fields: fields(`A ${appsWith('profiles')} user changes their profile. The bot is not told.`, {
        photo: attachmentFields.photo,
        audio: attachmentFields.audio,
        name: attachmentFields.name,
        bio: Bio,
        as,
      }).refine(
        (step) => given(step, 'photo', 'audio').length < 2,
        mistake('has two files', 'Add them one by one.'),
      ),
      timing: 'aside',
      describe: (_, userName) => `${userName} changes their profile`,
      async perform(step, { id }, { call, folder }) {
        const file = await attachmentOf(step, folder);
        await call(route, {
          id,
          bio: step.bio,
          file: file && { ...file, kind: step.photo ? 'photo' : 'audio' },
        });
      },
    }),
  ],
  export: {
    act(act, context) {
      const details = detailsOf(act, 'profile', { bio: Bio, media: Media.optional() });
      return details && { do: 'profile', bio: details.bio, ...exportAttachment(details, context) };
    },
  },
});
