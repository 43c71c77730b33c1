import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LowSync } from 'lowdb';
import type { Change, Snapshot } from '../core/changes.ts';
import { failShuttingDown, messageOf } from '../core/errors.ts';
import { maskForDisk } from '../core/secrets.ts';
import { State, type Store } from '../core/state.ts';
import { CheckpointFile, FORMAT_VERSION, openDatabase, type Checkpoint } from './checkpoint.ts';
import { damaged, full, unwritable } from './errors.ts';
import { Journal, type Entry } from './journal.ts';
import { MediaFiles, type MediaLimit } from './media-files.ts';

const MIN_JOURNAL_BYTES = 4 * 2 ** 20;
/** The checkpoint is read as one string, and V8's longest has 512 Mi characters. */
const MAX_RECORD_BYTES = 400 * 2 ** 20;

export interface FileStoreOptions {
  /** Told of a failed checkpoint. Nothing is lost by one: the journal is kept. */
  warn(message: string): void;
  minJournalBytes?: number;
  maxRecordBytes?: number;
  mediaLimit?: MediaLimit;
}

const isErasure = ({ type }: Change) => type === 'erase' || type === 'clear-transcript';

/** Settings are written as they are, since a webhook must work after a restart. */
const changeOnDisk = (change: Change) => (change.type === 'setting' ? change : maskForDisk(change));
const stateOnDisk = ({ settings, ...rest }: Snapshot) => ({ ...maskForDisk(rest), settings });

/** A lowdb checkpoint with a journal in front of it. See docs/storage.md. */
export class FileStore implements Store {
  readonly state: State;
  private readonly file: CheckpointFile;
  private readonly database: LowSync<Checkpoint>;
  private readonly journal: Journal;
  private readonly media: MediaFiles;
  private seq: number;
  /** The last entry that is known to be on the disk itself. */
  private syncedSeq: number;
  private syncing?: Promise<void>;
  /** The system may drop what it failed to sync and then report success, so only a checkpoint makes that good. */
  private hasSyncFailed = false;
  /** The journal holds an erasure, so the files still hold what it erased. */
  private needsPurge = false;
  /** The journal's size when a checkpoint last failed. */
  private deferredBytes = 0;
  /** The checkpoint on disk is in an older format. */
  private needsUpgrade: boolean;
  private isClosed = false;

  constructor(
    folder: string,
    private readonly options: FileStoreOptions,
  ) {
    const journalPath = join(folder, 'journal.jsonl');
    this.file = new CheckpointFile(join(folder, 'db.json'));
    this.media = new MediaFiles(join(folder, 'media'), options.mediaLimit);
    this.database = openDatabase(this.file, new State().snapshot());

    if (existsSync(this.file.path)) this.database.read();
    else this.create(journalPath);
    if (!existsSync(journalPath)) {
      damaged(journalPath, 'it is missing (an empty file in its place goes on from the last checkpoint)');
    }
    try {
      this.state = State.restore(this.database.data.state);
    } catch (error) {
      damaged(this.file.path, error);
    }
    this.needsUpgrade = this.database.data.format < FORMAT_VERSION;
    this.seq = this.syncedSeq = this.database.data.seq;
    this.journal = Journal.open(journalPath, (entry) => this.replay(entry));
    if (this.needsPurge) this.tryCheckpoint();
  }

  commit(changes: Change[]): void {
    if (this.isClosed) failShuttingDown();
    const { minJournalBytes = MIN_JOURNAL_BYTES, maxRecordBytes = MAX_RECORD_BYTES } = this.options;
    const roomBytes = maxRecordBytes - this.file.size;
    if (roomBytes < 0 && !changes.some(isErasure)) full(this.file.path, maxRecordBytes);
    this.state.check(changes);
    // Only the checkpoint names the format, and an older Threadlab must see that before it can misread the journal.
    if (this.needsUpgrade && this.journal.isInPlace) this.purge();
    const entry = { seq: this.seq + 1, changes };
    this.journal.append({ ...entry, changes: changes.map(changeOnDisk) });
    this.apply(entry);

    // Waiting until the journal outgrows the checkpoint keeps the total work linear.
    const dueBytes = Math.max(minJournalBytes, Math.min(this.file.size, roomBytes));
    if (this.journal.size - this.deferredBytes > dueBytes) this.tryCheckpoint();
  }

  /** Resolves once every commit so far would outlast a power cut. Those made during one sync share the next. */
  async sync(): Promise<void> {
    const { seq } = this;
    while (this.syncedSeq < seq)
      await (this.syncing ??= this.syncJournal().finally(() => (this.syncing = undefined)));
  }

  purge(): void {
    try {
      this.checkpoint();
    } catch (error) {
      unwritable(this.file.path, error);
    }
  }

  saveFile(bytes: Uint8Array): string {
    return this.media.save(bytes);
  }

  readFile(id: string): Uint8Array | undefined {
    return this.media.read(id);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    if (this.journal.size > 0 && this.journal.isInPlace) this.tryCheckpoint();
    this.journal.close();
  }

  /** The journal comes first, so that a checkpoint without one is always a sign of damage. */
  private create(journalPath: string): void {
    if (statSync(journalPath, { throwIfNoEntry: false })?.size) damaged(this.file.path, 'it is missing');
    try {
      writeFileSync(journalPath, '', { mode: 0o600 });
      this.database.write();
    } catch (error) {
      unwritable(this.file.path, error);
    }
  }

  private replay(entry: Entry): void {
    // A kill between a checkpoint and the cut leaves entries that the checkpoint already holds.
    if (entry.seq <= this.seq && this.seq === this.database.data.seq) {
      this.needsPurge = true;
      return;
    }
    if (entry.seq !== this.seq + 1) throw new Error(`entry ${this.seq + 1} should be here, not ${entry.seq}`);
    this.apply(entry);
  }

  private apply({ seq, changes }: Entry): void {
    for (const change of changes) this.state.apply(change);
    this.needsPurge ||= changes.some(isErasure);
    this.seq = seq;
  }

  private async syncJournal(): Promise<void> {
    if (this.isClosed) failShuttingDown();
    const { seq } = this;
    await this.journal.sync().catch(() => (this.hasSyncFailed = true));
    if (!this.hasSyncFailed) this.syncedSeq = Math.max(this.syncedSeq, seq);
    else if (!this.isClosed) this.purge();
  }

  private checkpoint(): void {
    this.database.data = { format: FORMAT_VERSION, seq: this.seq, state: stateOnDisk(this.state.snapshot()) };
    this.database.write();
    this.needsUpgrade = false;
    this.syncedSeq = this.seq;
    this.hasSyncFailed = false;
    if (this.needsPurge) this.media.keepOnly(this.state.fileIds());
    this.journal.cutTo(0);
    this.needsPurge = false;
    this.deferredBytes = 0;
  }

  private tryCheckpoint(): void {
    try {
      this.checkpoint();
    } catch (error) {
      this.options.warn(`Could not write ${this.file.path}: ${messageOf(error)}. The journal keeps it all.`);
      this.deferredBytes = this.journal.size;
    }
  }
}
