import { Emitter } from '../core/events.ts';
import { problemOf, type Problem } from '../core/errors.ts';
import type { Fault } from '../network/faults/schema.ts';
import type { Client, StreamEvent } from './client.ts';
import { isFleeting } from './events.ts';
import type { BotInfo, ThreadInfo, UserInfo } from './schemas.ts';

const MIN_REFRESH_GAP_MS = 100;

/** A client's live copy of the bots, users, threads and faults, for a tree or a picker. */
export class Overview {
  readonly changes = new Emitter<void>();
  /** Tells of each refresh that an event asked for, and that failed. */
  readonly failures = new Emitter<Problem>();
  bots: BotInfo[] = [];
  users: UserInfo[] = [];
  threads: ThreadInfo[] = [];
  faults: Fault[] = [];
  clockOffsetMs = 0;
  configProblem?: Problem;
  private readonly threadsByUser = new Map<string, ThreadInfo[]>();
  private isStale = false;
  private isRefreshing = false;

  constructor(private readonly client: Client) {}

  /** However many events arrive, one refresh runs at a time. */
  async onEvent({ type }: StreamEvent): Promise<void> {
    if (isFleeting(type) || type === 'disconnected') return;
    this.isStale = true;
    if (this.isRefreshing) return;
    this.isRefreshing = true;
    while (this.isStale) {
      this.isStale = false;
      await this.refresh().catch((error: unknown) => this.failures.emit(problemOf(error)));
      await new Promise((resolve) => setTimeout(resolve, MIN_REFRESH_GAP_MS));
    }
    this.isRefreshing = false;
  }

  threadsOf(user: string): ThreadInfo[] {
    return this.threadsByUser.get(user) ?? [];
  }

  async refresh(): Promise<void> {
    [
      { bots: this.bots },
      { users: this.users },
      { threads: this.threads },
      { faults: this.faults },
      { configProblem: this.configProblem, clockOffsetMs: this.clockOffsetMs },
    ] = await Promise.all([
      this.client('listBots', {}),
      this.client('listUsers', {}),
      this.client('listThreads', {}),
      this.client('listFaults', {}),
      this.client('getGateway', {}),
    ]);
    this.threadsByUser.clear();
    for (const thread of this.threads) {
      if (!this.threadsByUser.get(thread.user)?.push(thread)) this.threadsByUser.set(thread.user, [thread]);
    }
    this.changes.emit();
  }
}
