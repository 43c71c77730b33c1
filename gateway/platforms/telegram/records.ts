import type { z } from 'zod';
import type { Change } from '../../core/changes.ts';
import type { Core } from '../../core/core.ts';
import { withoutTokens } from '../../core/secrets.ts';

/** Things of one kind, each kept as a setting of its own. One that has a `threadId` is erased with that thread. */
export class Records<Item extends { id: string }> {
  private readonly parsed = new WeakMap<object, Item>();

  constructor(
    private readonly prefix: string,
    private readonly schema: z.ZodType<Item>,
  ) {}

  find({ ledger }: Core, id: string): Item | undefined {
    const stored = ledger.state.settings.get(this.prefix + id);
    return stored ? this.parse(stored) : undefined;
  }

  /** Oldest first. */
  all({ ledger }: Core): Item[] {
    return [...ledger.state.settings].flatMap(([key, stored]) =>
      stored && key.startsWith(this.prefix) ? [this.parse(stored)] : [],
    );
  }

  /** The change that adds an item, or replaces the one with its id. */
  put(item: Item): Change {
    return { type: 'setting', key: this.prefix + item.id, value: withoutTokens(item) };
  }

  /** The change that takes an item out. */
  remove(id: string): Change {
    return { type: 'unset', key: this.prefix + id };
  }

  private parse(stored: object): Item {
    const item = this.parsed.get(stored) ?? this.schema.parse(stored);
    this.parsed.set(stored, item);
    return item;
  }
}
