import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { parseJson } from '../../core/json.ts';
import { ifReadable } from './reading.ts';

/** What Threadlab last put at one path. If the copy's stamp has changed since, the bot has written there. */
export interface Placed {
  /** The stamp of the owner's file. */
  source: string;
  /** The stamp of the copy. It is absent while the file is being written, and so after a kill at that moment. */
  copy?: string;
  isDatabase?: boolean;
}

type Line = [folder: string, name: string, placed?: Placed];

/** All that Threadlab has put in a copy, by the owner's folder and name. */
export class Manifest {
  private readonly folders = new Map<string, Map<string, Placed>>();

  /** Only a copy that outlives its gateway needs a `file`. */
  constructor(private readonly file?: string) {
    if (!file) return;
    // A kill or a full disk can leave a line unfinished.
    const lines = (ifReadable(() => readFileSync(file, 'utf8')) ?? '').split('\n').map(parseJson);
    for (const line of lines) if (line) this.apply(line as Line);
    this.rewrite();
  }

  in(folder: string): ReadonlyMap<string, Placed> {
    return this.folders.get(folder) ?? new Map();
  }

  /** Without `placed`, it forgets the path. */
  set(folder: string, name: string, placed?: Placed): void {
    const line: Line = [folder, name, placed];
    if (this.file) appendFileSync(this.file, `${JSON.stringify(line)}\n`);
    this.apply(line);
  }

  clear(): void {
    this.folders.clear();
    this.rewrite();
  }

  private apply([folder, name, placed]: Line): void {
    const names = this.folders.get(folder) ?? new Map();
    this.folders.set(folder, names);
    if (placed) names.set(name, placed);
    else names.delete(name);
  }

  private rewrite(): void {
    if (!this.file) return;
    const lines = [...this.folders].flatMap(([folder, names]) =>
      Array.from(names, (each) => `${JSON.stringify([folder, ...each])}\n`),
    );
    writeFileSync(`${this.file}.new`, lines.join(''));
    renameSync(`${this.file}.new`, this.file);
  }
}
