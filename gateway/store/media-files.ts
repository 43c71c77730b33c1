import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { unwritable } from './errors.ts';
import { replaceFile } from './replace-file.ts';

/** Media, kept out of the journal: one file for each content, named by its SHA-256. */
export class MediaFiles {
  constructor(private readonly folder: string) {}

  save(bytes: Uint8Array): string {
    const id = createHash('sha256').update(bytes).digest('hex');
    const path = join(this.folder, id);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      if (!existsSync(path)) replaceFile(path, [bytes]);
    } catch (error) {
      unwritable(this.folder, error);
    }
    return id;
  }

  read(id: string): Uint8Array | undefined {
    const path = join(this.folder, id);
    return /^[\da-f]{64}$/.test(id) && existsSync(path) ? readFileSync(path) : undefined;
  }

  keepOnly(ids: Set<string | undefined>): void {
    for (const name of existsSync(this.folder) ? readdirSync(this.folder) : []) {
      if (!ids.has(name)) rmSync(join(this.folder, name), { recursive: true });
    }
  }
}
