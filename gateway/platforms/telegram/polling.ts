import type { Update } from '@grammyjs/types';
import type { Delivery } from '../../core/user-events.ts';
import type { Flow, Ruling } from '../../network/flow.ts';
import type { Call } from './call.ts';
import { wireUpdate } from './wire/update.ts';

/** Updates on their way past the faults. A batch outlasts a poll: while it is held, polls find nothing. */
interface Batch {
  flow: Flow;
  ruling: Promise<Ruling>;
  isHeld: boolean;
}

/** Gives a polling bot its updates. */
export class Polling {
  /** The bots that have polled since the gateway started. */
  readonly pollers = new Set<string>();
  private readonly batches = new Map<string, Batch>();
  /** Confirmed updates to give once more. In the queue, the next poll's offset would discard them. */
  private readonly repeats = new Map<string, Delivery[]>();

  repeat(bot: string, delivery: Delivery): void {
    this.repeats.set(bot, [...(this.repeats.get(bot) ?? []), delivery]);
  }

  /** Gives the oldest updates, and waits for some if there are none that may go. */
  async poll(call: Call, limit: number, timeoutMs: number): Promise<Update[]> {
    const { bot } = call.inbox;
    this.pollers.add(bot);
    const deadline = Date.now() + timeoutMs;
    let onHangUp: (() => void) | undefined;
    call.onHangUp(() => onHangUp?.());
    for (;;) {
      const batch = this.nextBatch(call, limit);
      if (batch && !batch.isHeld) {
        this.batches.delete(bot);
        return (await batch.ruling) === 'go' ? this.give(call, batch.flow, limit) : cut(call);
      }
      if (Date.now() >= deadline && !call.polls.isKeptOpen(bot)) return [];
      const end = await call.polls.wait(bot, deadline - Date.now(), (listener) => (onHangUp = listener));
      if (end !== 'update') return end === 'cut' ? cut(call) : [];
    }
  }

  private nextBatch(call: Call, limit: number): Batch | undefined {
    const { core, inbox } = call;
    const next = this.dueRepeats(call).slice(0, limit);
    for (const delivery of core.deliveries.pending(inbox)) {
      if (next.length === limit) break;
      if (!core.deliveries.isExpired(inbox, delivery)) next.push(delivery);
    }
    const batch = this.batches.get(inbox.bot);
    batch?.flow.carry(next);
    if (next.length > 0) return batch ?? this.open(call, next);
    core.deliveries.expire(inbox);
    batch?.flow.lose('It was no longer to be delivered');
    this.batches.delete(inbox.bot);
    return undefined;
  }

  private open({ network, inbox, params, polls }: Call, next: Delivery[]): Batch {
    const flow = network.open({ ...inbox, direction: 'to-bot', method: 'getUpdates', request: params.given });
    const batch = { flow, ruling: flow.carry(next).admit(), isHeld: flow.mustWait };
    const resume = (ruling: Ruling) => {
      if (this.batches.get(inbox.bot) !== batch) return;
      batch.isHeld = false;
      if (ruling !== 'go') this.batches.delete(inbox.bot);
      polls.wake(inbox.bot, ruling === 'go' ? 'update' : 'cut');
    };
    if (batch.isHeld) void batch.ruling.then(resume);
    this.batches.set(inbox.bot, batch);
    return batch;
  }

  private give(call: Call, flow: Flow, limit: number): Update[] {
    const { core, inbox } = call;
    const repeats = this.dueRepeats(call).slice(0, limit);
    const deliveries = [...repeats, ...core.deliveries.handOut(inbox, limit - repeats.length)];
    const left = this.repeats.get(inbox.bot)?.filter((delivery) => !repeats.includes(delivery));
    if (left) this.repeats.set(inbox.bot, left);
    const updates = deliveries.map((delivery) => wireUpdate(call, delivery));
    return flow.finishDelivery({ status: 200, response: { ok: true, result: updates } })
      ? updates
      : cut(call);
  }

  /** A repeat waits until the original is confirmed, and goes with its message if that is erased. */
  private dueRepeats({ core: { ledger }, inbox }: Call): Delivery[] {
    const { state } = ledger;
    return (this.repeats.get(inbox.bot) ?? []).filter(
      ({ seq, event }) =>
        'messageId' in event && state.findMessage(event.messageId) && !state.queue(inbox)?.pending.has(seq),
    );
  }
}

function cut(call: Call): [] {
  call.cut();
  return [];
}
