import type { GatewayEvent } from '../api/events.ts';
import type { Call, CallDetail } from '../network/traffic/schema.ts';

/** The bot's calls as an expectation sees them: those that have ended since the last action. */
export class CallLog {
  /** The ids of the calls that had ended before the last action. */
  private earlier = new Set<number>();
  private readonly ended = new Set<number>();
  /** How often each expectation has been met since then. Saying a thing twice asks for two calls. */
  private readonly claims = new Map<string, number>();
  private readonly details = new Map<number, CallDetail>();

  constructor(
    private readonly traffic: {
      list(method: string): Promise<Call[]>;
      read(id: number): Promise<CallDetail>;
    },
  ) {}

  onEvent(event: GatewayEvent): void {
    if (event.type === 'call' && event.call.direction === 'from-bot' && event.call.state !== 'held')
      this.ended.add(event.call.id);
  }

  /** An aside, such as a fault, leaves the window open for calls that have yet to be looked at. */
  onAction(isAside: boolean): void {
    if (isAside && this.claims.size === 0) return;
    this.earlier = new Set(this.ended);
    this.claims.clear();
  }

  /** Gives how often this has been claimed in the window, this time included. */
  claim(expectation: string): number {
    const times = (this.claims.get(expectation) ?? 0) + 1;
    this.claims.set(expectation, times);
    return times;
  }

  isEarly({ id }: CallDetail): boolean {
    return this.earlier.has(id);
  }

  /** The calls of a method that have ended, from the start of the run. It refuses a method that no service has. */
  async read(method: string): Promise<CallDetail[]> {
    const calls = await this.traffic.list(method);
    const over = calls.filter(({ id }) => this.ended.has(id));
    for (const { id } of over) if (!this.details.has(id)) this.details.set(id, await this.traffic.read(id));
    return over.map(({ id }) => this.details.get(id)!);
  }
}
