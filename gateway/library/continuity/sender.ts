import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, ThreadlabError } from '../../core/errors.ts';
import type { Channel } from './channel.ts';
import { channelOf, type Replica } from './replica.ts';
import type { WorkingSet } from './working-set.ts';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
/** A timer can fire a moment early, and the platform's clock is not ours. */
const RETRY_MARGIN_MS = 50;

/** Gets one thread's sends to the platform, through its outages and rate limits. */
export class Sender {
  /** A rate limit outlasts the turn that met it. */
  private notBefore = 0;
  private isDelivering = false;

  constructor(
    private readonly replica: Replica,
    private readonly set: WorkingSet,
  ) {}

  get isWaiting(): boolean {
    return this.isDelivering && this.notBefore > 0;
  }

  /** Blue ticks are a courtesy, so nothing waits for them or fails with them. */
  markRead(platformId: string): void {
    this.channel.markRead?.(this.address, platformId).catch(() => {});
  }

  /** Tries until the platform takes it or refuses it for good, or the signal aborts. */
  async deliver<Result>(
    signal: AbortSignal,
    send: (channel: Channel, address: string) => Promise<Result>,
  ): Promise<Result> {
    this.isDelivering = true;
    try {
      for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
        if (this.notBefore > Date.now()) await delay(this.notBefore - Date.now(), undefined, { signal });
        // A replica that was paused learns here that it has been replaced, before the user hears it twice.
        await this.set.save();
        signal.throwIfAborted();
        const { channel } = this;
        try {
          const result = await send(channel, this.address);
          this.notBefore = 0;
          return result;
        } catch (error) {
          this.putOff(channel, error, pauseMs);
        }
      }
    } finally {
      this.isDelivering = false;
    }
  }

  private get channel(): Channel {
    return channelOf(this.replica, this.set.thread.platform);
  }

  private get address(): string {
    return this.set.thread.native?.address as string;
  }

  private putOff(channel: Channel, error: unknown, pauseMs: number): void {
    const { kind, retryAfterMs = 0 } = channel.judge(error);
    const cause = `${channel.platform} did not take a send in thread ${this.set.thread.id}: ${messageOf(error)}`;
    if (kind !== 'later') {
      const [code, fix] =
        kind === 'refused'
          ? (['send_refused', 'Change what is sent.'] as const)
          : (['chat_unreachable', 'The user must write first.'] as const);
      throw new ThreadlabError({ code, message: `${cause}.`, fix });
    }
    const waitMs = Math.max(retryAfterMs, pauseMs);
    this.notBefore = Date.now() + waitMs + RETRY_MARGIN_MS;
    this.replica.program.log(`${cause}. The next try is in ${waitMs / 1000} s.`);
  }
}
