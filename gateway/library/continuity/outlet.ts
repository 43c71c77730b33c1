import type { HistoryQuery } from '../../core/history.ts';
import { platformIdOf } from '../../core/message-text.ts';
import type { Message } from '../../core/message.ts';
import type { Thread, TranscriptEntry } from '../../core/model.ts';
import type { Draft } from '../../core/threads.ts';
import type { TranscriptScope } from '../../core/transcripts.ts';
import { KeyedQueue } from '../../core/turns/keyed-queue.ts';
import type { Surroundings } from '../../core/turns/surroundings.ts';
import type { MediaKind } from '../../core/turns/turn.ts';
import type { Outgoing, Target } from './channel.ts';
import type { Sender } from './sender.ts';
import type { Replica } from './replica.ts';
import { readStoredHistory } from './stored-history.ts';
import { readEntries } from './transcripts.ts';
import type { WorkingSet } from './working-set.ts';

const targetOf = (message: Message): Target => ({
  platformId: platformIdOf(message),
  isOwn: message.role === 'assistant',
  text: message.text,
});

/** A turn's surroundings in production: the real platform, and the store for what is not in memory. */
export class Outlet implements Surroundings {
  private readonly sends = new KeyedQueue();

  constructor(
    private readonly replica: Replica,
    private readonly set: WorkingSet,
    private readonly sender: Sender,
  ) {}

  stored(): Promise<void> {
    return this.set.save();
  }

  isWaiting(): boolean {
    return this.sender.isWaiting;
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
      const platformId = await this.sender.deliver(signal, (channel, address) =>
        channel.send(address, outgoing),
      );
      const message = await set.withNewId(() =>
        set.core.threads.recordOutbound(thread, { ...draft, platformId }),
      );
      await set.save();
      return message;
    });
  }

  react(message: Message, emoji: string, signal: AbortSignal): Promise<void> {
    return this.sends.run('', async () => {
      await this.sender.deliver(signal, (channel, address) =>
        channel.react(address, targetOf(message), emoji),
      );
      this.set.core.threads.react(message, emoji);
    });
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

  private toOutgoing({ text, replyTo, media }: Draft): Outgoing {
    const { kind, name, mimeType, file, url = '' } = media ?? {};
    const source = file ? { data: this.set.readFile(file.id) as Uint8Array } : { url };
    return {
      text,
      replyTo: replyTo === undefined ? undefined : targetOf(this.set.state.message(replyTo)),
      disappearingMs: this.set.thread.native?.disappearingMs as number | undefined,
      media: media && { kind: kind as MediaKind, name, mimeType, ...source },
    };
  }
}
