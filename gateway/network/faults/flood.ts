import type { Thread } from '../../core/model.ts';

/** A sender may use `burst` at once, and earns one back every `everyMs`. */
export interface FloodLimit {
  per: 'chat' | 'group' | 'bot';
  everyMs: number;
  burst: number;
}

export interface Excess {
  /** Seconds until the send would be accepted. */
  retryAfter: number;
  isPerChat: boolean;
}

/** Counts the sends under one fault. */
export class FloodMeter {
  /** When each allowance is whole again. */
  private readonly restoredAt = new Map<string, number>();

  /** Counts a send, unless it is one too many. */
  admit(
    limits: readonly FloodLimit[],
    { bot, platform, account, group }: Thread,
    now: number,
  ): Excess | undefined {
    const uses = limits
      .filter(({ per }) => per !== 'group' || group)
      .map(({ per, everyMs, burst }) => {
        const key = [per, platform, per === 'bot' ? '' : account, bot].join('/');
        const restoredAt = Math.max(now, this.restoredAt.get(key) ?? 0) + everyMs;
        return { key, per, restoredAt, waitMs: Math.round(restoredAt - now - burst * everyMs) };
      });
    const [worst] = uses.toSorted((a, b) => b.waitMs - a.waitMs);
    if (worst && worst.waitMs > 0)
      return { retryAfter: Math.ceil(worst.waitMs / 1000), isPerChat: worst.per !== 'bot' };
    for (const { key, restoredAt } of uses) this.restoredAt.set(key, restoredAt);
    return undefined;
  }
}
