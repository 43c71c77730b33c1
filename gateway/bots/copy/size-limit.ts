import { dirname, join, relative, sep } from 'node:path';
import { CONFIG_FILE } from '../../config/file.ts';
import { fail } from '../../core/errors.ts';
import { IGNORE_FILE } from './listing.ts';
import { isWithin } from './places.ts';

const LIMITS = { files: 20_000, bytes: 2 ** 30 };
const MAX_NAMED = 5;

type Unit = keyof typeof LIMITS;

/** Adds up what is about to be copied, and refuses before the first byte if it is too much. */
export class SizeLimit {
  private readonly items: ({ path: string } & Record<Unit, number>)[] = [];
  private readonly total = { files: 0, bytes: 0 };

  constructor(private readonly roots: string[]) {}

  add(path: string, bytes: number): void {
    this.items.push({ path, files: 1, bytes });
    this.total.bytes += bytes;
    // Counting goes a little past the limit, so that the folder to blame stands out from those before it.
    if (++this.total.files > 2 * LIMITS.files) this.require();
  }

  require(): void {
    const unit = (['bytes', 'files'] as const).find((each) => this.total[each] > LIMITS[each]);
    if (!unit) return;
    const heaviest = this.heaviest(unit);
    const root = this.rootOf(heaviest[0]?.path ?? '') ?? this.roots[0]!;
    const named = heaviest.filter(({ path }) => isWithin(path, root));
    const isPartial = this.total.files > 2 * LIMITS.files;
    const parts = named.map(
      ({ path, weight }) => `${relative(root, path)} (${isPartial ? 'at least ' : ''}${show(weight, unit)})`,
    );
    const lines = named.map(
      ({ path }) =>
        `/${relative(root, path)
          .replaceAll(sep, '/')
          .replace(/[[\]*?]/g, '\\$&')}`,
    );
    fail(
      'bot_failed',
      `${root} is too large to copy: it holds over ${show(LIMITS[unit], unit)}. The largest parts are ${parts.join(', ')}.`,
      `Leave out what the bot does not need, with a line each in ${join(root, IGNORE_FILE)}: ${lines.join('  ')}\n` +
        `Or set "files": "in-place" in ${CONFIG_FILE}, and the bot will change your own files.`,
    );
  }

  private rootOf(path: string): string | undefined {
    return this.roots.find((root) => root !== path && isWithin(path, root));
  }

  /** As few parts as bring the rest under the limit, each narrowed to the file or folder that holds its weight. */
  private heaviest(unit: Unit): { path: string; weight: number }[] {
    const weights = new Map<string, number>();
    for (const item of this.items)
      for (let { path } = item; this.rootOf(path); path = dirname(path))
        weights.set(path, (weights.get(path) ?? 0) + item[unit]);
    const sorted = Array.from(weights, ([path, weight]) => ({ path, weight })).toSorted(
      (a, b) => b.weight - a.weight,
    );
    let excess = this.total[unit] - LIMITS[unit];
    const named = [];
    for (const top of sorted.filter(({ path }) => this.roots.includes(dirname(path))).slice(0, MAX_NAMED)) {
      if (excess <= 0) break;
      const part = sorted
        .filter(({ path, weight }) => weight >= 0.95 * top.weight && isWithin(path, top.path))
        .reduce((deepest, each) => (each.path.length > deepest.path.length ? each : deepest));
      named.push(part);
      excess -= part.weight;
    }
    return named;
  }
}

const show = (amount: number, unit: Unit) =>
  unit === 'files'
    ? `${amount.toLocaleString('en')} files`
    : `${Math.ceil(amount / 2 ** 20).toLocaleString('en')} MiB`;
