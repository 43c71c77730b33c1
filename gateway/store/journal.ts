import {
  closeSync,
  fdatasync,
  fstatSync,
  ftruncateSync,
  openSync,
  readFileSync,
  statSync,
  writeSync,
} from 'node:fs';
import { promisify } from 'node:util';
import { z } from 'zod';
import { Change } from '../core/changes.ts';
import { fail } from '../core/errors.ts';
import { damaged, unwritable } from './errors.ts';
import { validChange } from './validate.ts';

const NEWLINE = 0x0a;

const Entry = z.object({ seq: z.int(), changes: z.array(Change) });
export type Entry = z.infer<typeof Entry>;

/** An append-only file with one line for each commit. */
export class Journal {
  private constructor(
    private readonly path: string,
    private readonly descriptor: number,
    public size: number,
  ) {}

  /** Replays the file, then opens it for writing. Damage throws before anything is written. */
  static open(path: string, replay: (entry: Entry) => void): Journal {
    const bytes = readFileSync(path);
    const decoder = new TextDecoder('utf-8', { fatal: true });
    // Parsed, not only checked, so that a stray `id` in an amendment is dropped.
    const schema = bytes.length > 0 ? z.compile(Entry) : Entry;
    // A line counts once its newline is written, so whatever follows the last one was never acknowledged.
    const wholeSize = bytes.lastIndexOf(NEWLINE) + 1;
    for (let start = 0, line = 1; start < wholeSize; line++) {
      const end = bytes.indexOf(NEWLINE, start);
      try {
        replay(schema.parse(JSON.parse(decoder.decode(bytes.subarray(start, end)))));
      } catch (error) {
        damaged(path, error, line);
      }
      start = end + 1;
    }
    try {
      const journal = new Journal(path, openSync(path, 'r+'), wholeSize);
      journal.cutTo(wholeSize);
      return journal;
    } catch (error) {
      return unwritable(path, error);
    }
  }

  /** An open file still takes writes once it is moved or deleted, but no later start would find them. */
  get isInPlace(): boolean {
    const atPath = statSync(this.path, { bigint: true, throwIfNoEntry: false });
    return atPath?.ino === fstatSync(this.descriptor, { bigint: true }).ino;
  }

  append(entry: Entry): void {
    if (!this.isInPlace)
      fail('store_unwritable', `${this.path} was moved or deleted while in use.`, 'Restart the gateway.');
    // A line that could not be replayed would stop every later start.
    for (const change of entry.changes) validChange(change);
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    try {
      // Written by position: the next line overwrites a failed one, whose remains have no newline.
      for (let done = 0; done < line.length;)
        done += writeSync(this.descriptor, line, done, line.length - done, this.size + done);
    } catch (error) {
      unwritable(this.path, error);
    }
    this.size += line.length;
  }

  /** Resolves once the lines appended before this call would outlast a power cut. */
  sync(): Promise<void> {
    return promisify(fdatasync)(this.descriptor);
  }

  cutTo(size: number): void {
    ftruncateSync(this.descriptor, size);
    this.size = size;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
