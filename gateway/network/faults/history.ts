import { z } from 'zod';
import { Place } from '../../core/acts.ts';
import type { Change } from '../../core/changes.ts';
import type { Ledger } from '../../core/ledger.ts';
import { FaultInput, HeldCalls, type Fault } from './schema.ts';

const KEY_PREFIX = 'past-fault/';
const MAX_KEPT = 1000;
const MAX_THREADS = 100;

export const PastFault = z.object({
  fault: FaultInput,
  added: Place,
  hits: z.record(z.string(), z.int()).describe('By thread. Those of calls that belong to none are under "".'),
  cleared: Place.extend({ held: HeldCalls })
    .optional()
    .describe('Absent while it is set, and if it was used up.'),
});
export type PastFault = z.infer<typeof PastFault>;

const isUsedUp = ({ fault, hits }: PastFault) =>
  Object.values(hits).reduce((a, b) => a + b, 0) >= (fault.count ?? Infinity);

/** Keeps the faults that have hit a call in the record, so that an export can do them again. */
export class FaultHistory {
  private readonly active = new WeakMap<Fault, { key: string; past: PastFault }>();
  /** Oldest first. */
  private readonly keys: Set<string>;

  constructor(private readonly ledger: Ledger) {
    this.keys = new Set([...ledger.state.settings.keys()].filter((key) => key.startsWith(KEY_PREFIX)));
    // A gateway that was killed took its faults with it.
    for (const [key, past] of this.entries())
      if (!past.cleared && !isUsedUp(past))
        this.save(key, { ...past, cleared: { ...ledger.place(), held: 'drop' } });
  }

  list(): PastFault[] {
    return this.entries().map(([, past]) => past);
  }

  onAdded(fault: Fault, input: FaultInput): void {
    const past = { fault: input, added: this.ledger.place(), hits: {} };
    this.active.set(fault, { key: KEY_PREFIX + crypto.randomUUID(), past });
  }

  onHit(fault: Fault, [threadId = '']: string[]): void {
    const { key, past } = this.active.get(fault)!;
    const isFirst = !(threadId in past.hits);
    if (isFirst && Object.keys(past.hits).length >= MAX_THREADS) return;
    past.hits[threadId] = (past.hits[threadId] ?? 0) + 1;
    // Only a fault with a count needs its tally, and another may hit without end.
    if (isFirst || fault.count) this.save(key, past);
  }

  onCleared(fault: Fault, held: HeldCalls): void {
    const { key, past } = this.active.get(fault)!;
    if (fault.hits > 0) this.save(key, { ...past, cleared: { ...this.ledger.place(), held } });
  }

  private entries(): [string, PastFault][] {
    return [...this.keys].flatMap((key) => {
      const { data } = PastFault.safeParse(this.ledger.state.settings.get(key));
      return data ? [[key, data]] : [];
    });
  }

  private save(key: string, past: PastFault): void {
    const changes: Change[] = [{ type: 'setting', key, value: structuredClone(past) }];
    const [oldest = ''] = this.keys.add(key);
    if (this.keys.size > MAX_KEPT && this.keys.delete(oldest)) changes.push({ type: 'unset', key: oldest });
    try {
      this.ledger.commitAll(changes);
    } catch {
      // A full disk must not keep a fault from hitting, or from being cleared.
    }
  }
}
