import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, ThreadlabError } from '../../core/errors.ts';
import type { HistoryQuery } from '../../core/history.ts';
import { platformIdOf } from '../../core/message-text.ts';
import type { Message } from '../../core/message.ts';
import type { Thread, TranscriptEntry } from '../../core/model.ts';
import type { Draft } from '../../core/threads.ts';
import type { TranscriptScope } from '../../core/transcripts.ts';
import { Lanes } from '../../core/turns/lanes.ts';
import type { Surroundings } from '../../core/turns/surroundings.ts';
import type { MediaKind } from '../../core/turns/turn.ts';
import type { Channel, Outgoing, Target } from './channel.ts';
import { channelOf, type Replica } from './replica.ts';
import { readStoredHistory } from './stored-history.ts';
import { readEntries } from './transcripts.ts';
import type { WorkingSet } from './working-set.ts';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
/** A timer can ring a moment early, and the platform's clock is not ours. */
const RETRY_MARGIN_MS = 50;

const targetOf = (message: Message): Target => ({
  platformId: platformIdOf(message),
  isOwn: message.role === 'assistant',
  text: message.text,
});

/** A turn's surroundings in production: the real platform, and the store for what is not in memory. */
export class Outlet implements Surroundings {
  private readonly sends = new Lanes();
  /** A rate limit outlasts the turn that met it. */
  private notBefore = 0;
  private isDelivering = false;

  constructor(
    private readonly replica: Replica,
    private readonly set: WorkingSet,
  ) {}

  stored(): Promise<void> {
    return this.set.save();
  }

  isWaiting(): boolean {
    return this.isDelivering && this.notBefore > 0;
  }

  /** A send can outlast a turn that was stopped, and is still to be recorded. */
  idle(): Promise<void> {
    return this.sends.idle();
  }

  /** Sent first, then recorded: a kill between the two repeats a reply, where the other order would lose it. */
  async say(thread: Thread, draft: Draft, signal: AbortSignal): Promise<Message> {
    const { set } = this;
    set.core.threads.wordingOf(thread, draft);
    const outgoing = this.toOutgoing(draft);
    return this.sends.run('', async () => {
      const platformId = await this.deliver(signal, (channel, address) => channel.send(address, outgoing));
      const message = await set.withNewId(() =>
        set.core.threads.recordOutbound(thread, { ...draft, platformId }),
      );
      await set.save();
      return message;
    });
  }

  react(message: Message, emoji: string, signal: AbortSignal): Promise<void> {
    return this.sends.run('', async () => {
      await this.deliver(signal, (channel, address) => channel.react(address, targetOf(message), emoji));
      this.set.core.threads.react(message, emoji);
    });
  }

  /** Blue ticks are a courtesy, so nothing waits for them or fails with them. */
  markRead(platformId: string): void {
    this.channel.markRead?.(this.address, platformId).catch(() => {});
  }

  async message(thread: Thread, id: number): Promise<Message> {
    await this.set.find(id);
    return this.set.core.threads.message(thread, id);
  }

  async readHistory({ id }: Thread, query: HistoryQuery): Promise<Message[]> {
    await this.set.save();
    return readStoredHistory(this.replica.store, id, query);
  }

  async readEntries({ userKey }: TranscriptScope): Promise<TranscriptEntry[]> {
    await this.set.save();
    return readEntries(this.replica.transcripts, userKey);
  }

  async deleteEntries({ userKey }: TranscriptScope): Promise<{ deleted: number }> {
    await this.set.settleFilings();
    await this.set.save();
    return { deleted: await this.replica.transcripts.deleteEntries(userKey) };
  }

  private get channel(): Channel {
    return channelOf(this.replica, this.set.thread.platform);
  }

  private get address(): string {
    return this.set.thread.native?.address as string;
  }

  private toOutgoing({ text, replyTo, media }: Draft): Outgoing {
    const { kind, name, mimeType, file, url = '' } = media ?? {};
    const source = file ? { data: this.set.readFile(file.id) as Uint8Array } : { url };
    return {
      text,
      replyTo: replyTo === undefined ? undefined : targetOf(this.set.state.message(replyTo)),
      media: media && { kind: kind as MediaKind, name, mimeType, ...source },
    };
  }

  /** Tries until the platform takes it or refuses it for good, or the signal aborts. */
  private async deliver<Result>(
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
