import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { FileKind, Media, Native } from '../../core/content.ts';
import type { Core } from '../../core/core.ts';
import type { Inbox } from '../../core/model.ts';
import { storeFile } from '../shared/media.ts';
import { Records } from './records.ts';

/** A file id names what holds its file: a message, or from this number up a kept file. */
const FIRST_KEPT_ID = 2 ** 47;

/** A file that no message holds, such as a profile photo or a sticker in a set. */
const KeptFile = z.object({
  id: z.string(),
  /** It is erased with this thread. */
  threadId: z.string().optional(),
  media: Media.extend({ kind: FileKind }),
  /** Goes into its file object. */
  known: Native.default({}),
});
export type KeptFile = z.infer<typeof KeptFile>;

export const KEPT_FILES = new Records('telegram-file/', KeptFile);

export interface NewFile {
  media?: Media;
  upload?: Uint8Array;
  originUser?: string;
  known?: Native;
}

/** Stores a file. One that a user first sent is erased with them, and any other with `threadId`. */
export function keepFile({ core, inbox }: { core: Core; inbox: Inbox }, given: NewFile, threadId?: string) {
  const { ledger, threads } = core;
  const { media, upload, originUser, known } = given;
  const origin = originUser && ledger.state.currentThread(inbox, threads.accountFor(inbox, originUser));
  const kept = KeptFile.parse({
    id: String(randomInt(FIRST_KEPT_ID, 2 * FIRST_KEPT_ID - 1)),
    threadId: origin ? origin.id : threadId,
    media: upload ? { ...media, file: storeFile(ledger, upload) } : media,
    known,
  });
  ledger.commit(KEPT_FILES.put(kept));
  return kept;
}

/** Those that have not been erased. */
export const findKept = (core: Core, ids: (string | undefined)[]) =>
  ids.flatMap((id) => KEPT_FILES.find(core, id ?? '') ?? []);
