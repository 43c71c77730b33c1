import type { GatewayEvent } from '../api/events.ts';
import type { Fault } from '../network/faults/schema.ts';

/** The step that injected a fault. */
interface FaultStep {
  kind: Fault['kind'];
  optional?: boolean;
}

/** Which of the faults that steps have injected have hit a call. */
export class FaultWatch {
  private readonly steps = new Map<number, FaultStep>();
  private readonly hit = new Set<number>();
  /** By fault: how many calls it has hit. One that is over stays until the next is added. */
  private readonly counts = new Map<number, number>();
  private active: Fault[] = [];
  private news = { isHit: false, isRefused: false };

  /** Whether one has hit since the last look. Where one is set to refuse, only that counts. */
  get hasNewHit(): boolean {
    const { isHit, isRefused } = this.news;
    return isRefused || (isHit && !this.active.some(({ kind }) => kind === 'refuse'));
  }

  /** Those that are still set, and must yet hit. A bot that keeps to flood limits is never hit by them. */
  get owed(): FaultStep[] {
    return this.active
      .flatMap(({ id }) => (this.hit.has(id) ? [] : (this.steps.get(id) ?? [])))
      .filter(({ kind, optional }) => !optional && kind !== 'flood-limits');
  }

  /** The most calls that one fault has hit. Undefined if there has been no fault. */
  get mostHits(): number | undefined {
    return this.counts.size > 0 ? Math.max(...this.counts.values()) : undefined;
  }

  add(id: number, step: FaultStep): void {
    this.steps.set(id, step);
    for (const other of this.counts.keys())
      if (other !== id && !this.active.some((fault) => fault.id === other)) this.counts.delete(other);
  }

  hasHit(step: FaultStep): boolean {
    return [...this.steps].some(([id, other]) => other === step && this.hit.has(id));
  }

  forgetHits(): void {
    this.news = { isHit: false, isRefused: false };
  }

  onEvent(event: GatewayEvent): void {
    if (event.type === 'faults') {
      this.active = event.faults;
      for (const { id, hits } of event.faults) {
        this.counts.set(id, hits);
        if (hits > 0) this.hit.add(id);
      }
    }
    if (event.type !== 'call' || !event.call.faultId) return;
    this.hit.add(event.call.faultId);
    this.news.isHit = true;
    this.news.isRefused ||= (event.call.status ?? 0) >= 400;
  }
}
