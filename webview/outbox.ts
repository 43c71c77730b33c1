import { problemOf, ThreadlabError, type Problem } from '../gateway/core/errors.ts';
import { Emitter } from '../gateway/core/events.ts';
import type { Message } from '../gateway/core/message.ts';
import { readMarks } from '../gateway/core/typed-marks.ts';
import type { ChatTarget } from './chat-target.ts';
import type { Host } from './host.ts';
import type { Outgoing } from './protocol.ts';

const HELD_BACK: Problem = {
  code: 'gateway_unavailable',
  message: 'An earlier message was not sent, so the later ones were held back.',
  fix: 'Send them again from the composer.',
};

/**
 * Text that has left the composer and is not in the chat yet. The host keeps it with the draft, since the composer
 * and even the page may be gone before the gateway answers.
 */
export class Outbox {
  readonly changes = new Emitter<void>();
  /** Text has gone back into the draft. */
  readonly returns = new Emitter<void>();
  /** Oldest first. */
  entries: Outgoing[];
  /** What an earlier page left, and nothing is sending any more. */
  private leftovers: Outgoing[];
  private lastStoredId = 0;
  private problem = HELD_BACK;

  constructor(
    private readonly host: Host,
    private readonly target: ChatTarget,
  ) {
    this.entries = this.leftovers = host.readDraft(target).outgoing ?? [];
  }

  add(text: string): Outgoing {
    const entry = { text };
    this.save([...this.entries, entry]);
    return entry;
  }

  /** Sends an entry whose turn has come. `newestId` is that of the chat's newest message. */
  async send(entry: Outgoing, newestId: number, deliver: () => Promise<Message>): Promise<void> {
    if (!this.entries.includes(entry)) throw new ThreadlabError(this.problem);
    entry.sentAfterId = Math.max(newestId, this.lastStoredId);
    this.save(this.entries);
    try {
      this.lastStoredId = (await deliver()).id;
    } catch (error) {
      this.giveBack(entry, problemOf(error));
      throw error;
    }
    this.save(this.entries.filter((other) => other !== entry));
  }

  /** Puts an entry back ahead of anything typed since. The later ones go with it, so none overtakes it. */
  giveBack(entry: Outgoing, problem = HELD_BACK): void {
    const index = this.entries.indexOf(entry);
    if (index < 0) return;
    const texts = [...this.entries.slice(index), this.host.readDraft(this.target)].map(({ text }) => text);
    this.problem = problem;
    this.host.saveDraft(this.target, { text: texts.filter(Boolean).join('\n') });
    this.save(this.entries.slice(0, index));
    this.returns.emit();
  }

  /** Gives back what an earlier page left, unless it turns out to be among the chat's newest messages. */
  recover(recent: Message[]): void {
    const hasArrived = ({ text, sentAfterId = Infinity }: Outgoing) =>
      recent.some(
        (message) =>
          message.id > sentAfterId &&
          message.role === 'user' &&
          [text.trim(), readMarks(text.trim()).text].includes(message.text),
      );
    for (const entry of this.leftovers) {
      if (hasArrived(entry)) this.save(this.entries.filter((other) => other !== entry));
      else this.giveBack(entry);
    }
    this.leftovers = [];
  }

  private save(entries: Outgoing[]): void {
    this.entries = entries;
    this.host.saveDraft(this.target, { outgoing: entries });
    this.changes.emit();
  }
}
