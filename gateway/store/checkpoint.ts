import { existsSync, readFileSync, statSync } from 'node:fs';
import { LowSync, type SyncAdapter } from 'lowdb';
import { z } from 'zod';
import { Snapshot } from '../core/changes.ts';
import { fail } from '../core/errors.ts';
import { damaged } from './errors.ts';
import { jsonPieces } from './json-pieces.ts';
import { replaceFile } from './replace-file.ts';
import { validator } from './validate.ts';

/** Each format so far only adds to the one before, so one schema reads them all. */
export const FORMAT_VERSION = 2;

/** Where messages, deliveries and transcript entries lie, so that each has a line of its own. */
const RECORD_DEPTH = 5;

const Stamped = z.looseObject({ format: z.int().positive() });

const Checkpoint = z.object({
  format: z.int().min(1).max(FORMAT_VERSION),
  /** The last journal entry that the state includes. */
  seq: z.int(),
  state: Snapshot,
});
export type Checkpoint = z.infer<typeof Checkpoint>;
const validCheckpoint = validator(Checkpoint);

/** lowdb's own file adapter does not sync, and the journal may be cut only once this is on the disk. */
export class CheckpointFile implements SyncAdapter<Checkpoint> {
  /** In bytes, when it was last read or written. */
  size = 0;

  constructor(readonly path: string) {}

  read(): Checkpoint | null {
    if (!existsSync(this.path)) return null;
    const stamped = this.orDamaged(() => {
      const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(this.path));
      return Stamped.parse(JSON.parse(text));
    });
    this.size = statSync(this.path).size;
    if (stamped.format > FORMAT_VERSION) {
      fail(
        'store_too_new',
        `${this.path} was written by a newer Threadlab (format ${stamped.format}; this one reads up to ${FORMAT_VERSION}). Nothing was changed.`,
        'Upgrade Threadlab.',
      );
    }
    return this.orDamaged(() => validCheckpoint(stamped));
  }

  write(checkpoint: Checkpoint): void {
    replaceFile(this.path, jsonPieces(checkpoint, RECORD_DEPTH), { isSynced: true });
    this.size = statSync(this.path).size;
  }

  private orDamaged<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      return damaged(this.path, error);
    }
  }
}

export const openDatabase = (file: CheckpointFile, empty: Snapshot) =>
  new LowSync<Checkpoint>(file, { format: FORMAT_VERSION, seq: 0, state: empty });
