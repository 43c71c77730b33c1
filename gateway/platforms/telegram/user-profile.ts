import { z } from 'zod';
import type { Media } from '../../core/content.ts';
import type { Core } from '../../core/core.ts';
import type { Inbox, Thread } from '../../core/model.ts';
import { keepFile } from './kept-files.ts';

const Story = z.object({
  id: z.int(),
  fileId: z.string(),
  caption: z.string(),
  expiresAt: z.int().optional(),
});
export type Story = z.infer<typeof Story>;

/** What a user, or a bot that manages their account, has put on it. Files are named by the ids of kept files. */
const UserProfile = z.object({
  /** These take the place of the config's. An empty one has been removed. */
  names: z
    .object({ first_name: z.string(), last_name: z.string(), username: z.string() })
    .partial()
    .default({}),
  bio: z.string().default(''),
  /** Newest first, as are the audios. */
  photos: z.array(z.string()).default([]),
  publicPhoto: z.string().optional(),
  audios: z.array(z.string()).default([]),
  /** The fields of AcceptedGiftTypes that are off. */
  refusedGifts: z.array(z.string()).default([]),
  stories: z.array(Story).default([]),
  lastStoryId: z.int().default(0),
});
export type UserProfile = z.infer<typeof UserProfile>;

const BLANK = UserProfile.parse({});

/** The oldest thread on an account holds its profile, so that the two are erased together. */
export const homeOf = (
  { ledger }: Core,
  inbox: Inbox,
  account: string | number | undefined,
): Thread | undefined => ledger.state.threadsOn(inbox, String(account))[0];

export const userProfileOf = (home: Thread | undefined): UserProfile =>
  home?.native?.profile ? UserProfile.parse(home.native.profile) : BLANK;

export function updateUserProfile({ ledger }: Core, home: Thread, changed: Partial<UserProfile>): void {
  const native = { ...home.native, profile: { ...userProfileOf(home), ...changed } };
  ledger.commit({ type: 'amend-thread', id: home.id, fields: { native } });
}

export function addToProfile(
  core: Core,
  thread: Thread,
  { bio, media }: { bio?: string; media?: Media },
): void {
  const home = homeOf(core, thread, thread.account) ?? thread;
  if (bio !== undefined) updateUserProfile(core, home, { bio });
  if (!media) return;
  const list = media.kind === 'photo' ? 'photos' : 'audios';
  const { id } = keepFile({ core, inbox: thread }, { media }, home.id);
  updateUserProfile(core, home, { [list]: [id, ...userProfileOf(home)[list]] });
}
