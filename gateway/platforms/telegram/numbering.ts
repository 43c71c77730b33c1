import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../core/errors.ts';
import type { Delivery } from '../../core/user-events.ts';
import { cacheFolder } from '../../machine.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';

/**
 * Telegram starts a bot's update ids below 10^9 (TDLib's TQueue.cpp). Ids that start here and gain one a second
 * are above what a real bot has seen, and fit 32 signed bits until 2046.
 */
const FIRST_ID = 1_500_000_000;
const FIRST_ID_AT_MS = Date.UTC(2026, 0);
/** Telegram too starts its numbering anew after a week without updates. */
const MAX_LAG_SECONDS = 7 * 24 * 3600;
/** So many ids are claimed at once, so that few of them cost a write. */
const CLAIM_SIZE = 200;
/** No other run can start and end between two reads. */
const REREAD_MS = 100;
const RUN_SETTING = 'telegram-run';

/** `run` has given no id above `upTo`, and no other run has given one above `othersUpTo`. */
const Claim = z.object({ run: z.string(), upTo: z.int(), othersUpTo: z.int() });
type Claim = z.infer<typeof Claim>;

/** Where a numbering goes on from, so that it is above the ids of the real Telegram. */
export function aboveRealIds(last: number): number {
  const byClock = FIRST_ID + Math.max(0, Math.floor((Date.now() - FIRST_ID_AT_MS) / 1000));
  return last < byClock - MAX_LAG_SECONDS ? byClock : last;
}

/**
 * Gives ids above those of the workspace's other runs, since a bot's own files outlast each data folder. The
 * clock alone cannot: a run may give ids faster than it gains them. The highest is kept in the user's cache
 * folder, because a throwaway gateway writes nothing in the workspace.
 */
export class Numbering {
  private readonly path: string;
  private claim?: Claim;
  /** Runs that are side by side share no files, so each need only begin above the others, and then leaves no gaps. */
  private floor?: number;
  private readAt = -Infinity;
  private hasWarned = false;

  constructor(
    private readonly host: PlatformHost,
    private readonly kind: 'update' | 'message',
  ) {
    const workspace = createHash('sha256').update(realpathSync(host.workspace.folder)).digest('hex');
    this.path = join(cacheFolder(), 'ids', `${workspace.slice(0, 32)}-${kind}.json`);
  }

  /** The first of `count` ids for a bot. It follows `last`, unless another run has gone past that. */
  next(bot: string, last: number, count = 1): number {
    const run = this.run();
    const { run: claimant, upTo = 0, othersUpTo: earlier = 0 } = this.read() ?? {};
    const othersUpTo = this.floor ?? (claimant === run ? earlier : upTo);
    if (this.host.isThrowaway) this.floor = othersUpTo;
    const first = Math.max(last, othersUpTo) + 1;
    if (first + count - 1 > upTo) this.write(bot, { run, upTo: first + count + CLAIM_SIZE, othersUpTo });
    return first;
  }

  /** A run lasts as long as its data folder, so a restart leaves no gap. */
  private run(): string {
    const { ledger } = this.host.core;
    if (!ledger.state.settings.has(RUN_SETTING))
      ledger.commit({ type: 'setting', key: RUN_SETTING, value: randomUUID() });
    return String(ledger.state.settings.get(RUN_SETTING));
  }

  private read(): Claim | undefined {
    if (performance.now() - this.readAt < REREAD_MS) return this.claim;
    this.readAt = performance.now();
    try {
      const stored = Claim.parse(JSON.parse(readFileSync(this.path, 'utf8')));
      if (stored.upTo >= (this.claim?.upTo ?? 0)) this.claim = stored;
    } catch {
      // A cache may be missing or damaged, and the next claim replaces it.
    }
    return this.claim;
  }

  private write(bot: string, claim: Claim): void {
    this.claim = claim;
    const temporary = `${this.path}.${process.pid}`;
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      writeFileSync(temporary, JSON.stringify(claim));
      renameSync(temporary, this.path);
    } catch (error) {
      if (this.hasWarned) return;
      this.hasWarned = true;
      this.host.tell(
        bot,
        `The next run may repeat ${this.kind} ids: ${messageOf(error)}. Set XDG_CACHE_HOME to a folder that can be written.`,
      );
    }
  }
}

/** The update_id under which each message was first queued. The record does not keep it. */
export class UpdateIds {
  private readonly byMessage = new Map<number, number>();

  note({ seq, event }: Delivery): void {
    if (event.kind === 'message' && !this.byMessage.has(event.messageId))
      this.byMessage.set(event.messageId, seq);
  }

  ofMessage(id: number): number | undefined {
    return this.byMessage.get(id);
  }

  of({ seq, event }: Delivery): number {
    return (event.kind === 'message' && this.ofMessage(event.messageId)) || seq;
  }
}
