import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unwritable } from './errors.ts';
import { removePath } from '../remove-path.ts';
import { replaceFile } from './replace-file.ts';

/** A file up to this size is dropped only once no larger one is left. */
const SMALL_FILE_BYTES = 2 ** 20;

/** For a record that is thrown away: past `maxBytes`, the oldest files make room for new ones. */
export interface MediaLimit {
  maxBytes: number;
  /** A file was asked for after it had been dropped. */
  onMiss(): void;
}

/** Media, kept out of the journal: one file for each content, named by its SHA-256. */
export class MediaFiles {
  /** Under a limit: the size of each kept file, the oldest first. */
  private readonly small = new Map<string, number>();
  private readonly large = new Map<string, number>();
  private readonly dropped = new Set<string>();
  private keptBytes = 0;

  constructor(
    private readonly folder: string,
    private readonly limit?: MediaLimit,
  ) {}

  save(bytes: Uint8Array): string {
    const id = createHash('sha256').update(bytes).digest('hex');
    const path = join(this.folder, id);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      if (this.limit) this.makeRoom(id, bytes.length, this.limit);
      if (!existsSync(path)) replaceFile(path, [bytes]);
    } catch (error) {
      unwritable(this.folder, error);
    }
    return id;
  }

  read(id: string): Uint8Array | undefined {
    if (this.dropped.has(id)) this.limit?.onMiss();
    const path = join(this.folder, id);
    return /^[\da-f]{64}$/.test(id) && existsSync(path) ? readFileSync(path) : undefined;
  }

  keepOnly(ids: Set<string | undefined>): void {
    for (const name of existsSync(this.folder) ? readdirSync(this.folder) : []) {
      if (!ids.has(name)) removePath(join(this.folder, name));
    }
  }

  private makeRoom(id: string, size: number, { maxBytes }: MediaLimit): void {
    const sizes = size > SMALL_FILE_BYTES ? this.large : this.small;
    // A file that is sent again counts as new.
    if (!sizes.delete(id)) this.keptBytes += size;
    for (const kept of [this.large, this.small]) {
      for (const [oldest, oldestSize] of kept) {
        if (this.keptBytes <= maxBytes) break;
        removePath(join(this.folder, oldest));
        kept.delete(oldest);
        this.dropped.add(oldest);
        this.keptBytes -= oldestSize;
      }
    }
    sizes.set(id, size);
    this.dropped.delete(id);
  }
}
