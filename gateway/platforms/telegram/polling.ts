import type { Update } from '@grammyjs/types';
import type { Soon } from '../../core/soon.ts';
import type { Delivery } from '../../core/user-events.ts';
import type { Flow, Ruling } from '../../network/flow.ts';
import type { Call } from './call.ts';
import { wireUpdate } from './wire/update.ts';

/** Updates on their way past the faults. It outlasts a poll: while it is held, polls find nothing. */
interface Passage {
  flow: Flow;
  isHeld: boolean;
}

/** Gives a polling bot its updates. */
export class Polling {
  /** The bots that have polled since the gateway started. */
  readonly pollers = new Set<string>();
  private readonly passages = new Map<string, Passage>();
  /** Confirmed updates to give once more. In the queue, the next poll's offset would discard them. */
  private readonly repeats = new Map<string, Delivery[]>();

  repeat(bot: string, delivery: Delivery): void {
    this.repeats.set(bot, [...(this.repeats.get(bot) ?? []), delivery]);
  }

  /** Confirms the updates before `offset`, and gives the next. */
  poll(call: Call, offset: number, limit: number, timeoutMs: number): Soon<Update[]> {
    const { core, inbox, network } = call;
    this.pollers.add(inbox.bot);
    // With nothing in their way, the updates go out in the same write to the journal as the confirmation.
    const isClear = network.isIdle && !this.passages.has(inbox.bot) && !this.repeats.get(inbox.bot)?.length;
    if (isClear) {
      const batch = core.deliveries.handOut(inbox, limit, offset);
      if (batch.length > 0) return give(call, openFlow(call, batch), batch);
    } else {
      core.deliveries.confirmBefore(inbox, offset);
      const updates = this.handOut(call, limit);
      if (updates) return updates;
    }
    return timeoutMs > 0 ? this.waitForUpdates(call, limit, Date.now() + timeoutMs) : [];
  }

  private async waitForUpdates(call: Call, limit: number, deadline: number): Promise<Update[]> {
    let onHangUp: (() => void) | undefined;
    call.onHangUp(() => onHangUp?.());
    do {
      const end = await call.polls.wait(
        call.inbox.bot,
        deadline - Date.now(),
        (listener) => (onHangUp = listener),
      );
      if (end === 'cut') call.cut();
      if (end !== 'update') break;
      const updates = this.handOut(call, limit);
      if (updates) return updates;
    } while (Date.now() < deadline);
    return [];
  }

  private handOut(call: Call, limit: number): Update[] | undefined {
    const { core, inbox } = call;
    const repeats = this.dueRepeats(call).slice(0, limit);
    const next = [...repeats];
    for (const delivery of core.deliveries.pending(inbox)) {
      if (next.length === limit) break;
      if (!core.deliveries.isExpired(inbox, delivery)) next.push(delivery);
    }
    let passage = this.passages.get(inbox.bot);
    if (next.length === 0) {
      core.deliveries.expire(inbox);
      passage?.flow.lose('It was no longer to be delivered');
      this.passages.delete(inbox.bot);
      return undefined;
    }
    passage?.flow.carry(next);
    passage ??= this.open(call, next);
    if (passage.isHeld) return undefined;

    const { flow } = passage;
    this.passages.delete(inbox.bot);
    if (flow.isOver) return cut(call);
    const batch = [...repeats, ...core.deliveries.handOut(inbox, limit - repeats.length)];
    const left = this.repeats.get(inbox.bot)?.filter((delivery) => !repeats.includes(delivery));
    if (left) this.repeats.set(inbox.bot, left);
    return give(call, flow, batch);
  }

  private open(call: Call, next: Delivery[]): Passage {
    const { inbox, polls } = call;
    const flow = openFlow(call, next);
    const ruling = flow.admit();
    const passage = { flow, isHeld: ruling instanceof Promise };
    const resume = (ruled: Ruling) => {
      if (this.passages.get(inbox.bot) !== passage) return;
      passage.isHeld = false;
      if (ruled !== 'go') this.passages.delete(inbox.bot);
      polls.wake(inbox.bot, ruled === 'go' ? 'update' : 'cut');
    };
    if (ruling instanceof Promise) void ruling.then(resume);
    this.passages.set(inbox.bot, passage);
    return passage;
  }

  /** One waits until the first is confirmed, and goes with its message if that is erased. */
  private dueRepeats({ core: { ledger }, inbox }: Call): Delivery[] {
    const { state } = ledger;
    return (this.repeats.get(inbox.bot) ?? []).filter(
      ({ seq, event }) =>
        'messageId' in event && state.findMessage(event.messageId) && !state.queue(inbox)?.pending.has(seq),
    );
  }
}

function openFlow({ network, inbox: { bot, platform }, params }: Call, batch: Delivery[]): Flow {
  return network
    .open({
      bot,
      platform,
      direction: 'to-bot',
      method: 'getUpdates',
      request: params.given,
      ownsBodies: true,
    })
    .carry(batch);
}

function give(call: Call, flow: Flow, batch: Delivery[]): Update[] {
  const updates = batch.map((delivery) => wireUpdate(call, delivery));
  return flow.finish({ status: 200, response: { ok: true, result: updates } }) ? updates : cut(call);
}

function cut(call: Call): [] {
  call.cut();
  return [];
}
