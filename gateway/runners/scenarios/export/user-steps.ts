import type { Act } from '../../../core/acts.ts';
import type { Message } from '../../../core/message.ts';
import { isFromBot, isFromUser } from '../chat-log.ts';
import type { MessageRef, Say, Step } from '../steps.ts';
import { quote } from '../wording.ts';
import type { Recording } from './recording.ts';
import { varyingPartsOf } from './varying.ts';

/** One black pixel. */
const STAND_IN =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==';

/** Turns what users said and did into steps. It must be given them in order. */
export class UserSteps {
  private readonly byId: Map<number, Message>;
  private readonly refs = new Map<number, MessageRef>();
  private readonly editCounts = new Map<number, number>();
  /** By thread, the ids of the newest message of each side so far. */
  private readonly newest = new Map<string, number>();

  constructor(
    private readonly recording: Recording,
    private readonly notes: Set<string>,
  ) {
    this.byId = new Map(recording.messages.map((message) => [message.id, message]));
    const counts = new Map<string, number>();
    for (const message of recording.messages.filter((each) => isFromBot(each) || isFromUser(each))) {
      const side = sideOf(message);
      counts.set(side, (counts.get(side) ?? 0) + 1);
      this.refs.set(message.id, { from: isFromBot(message) ? 'bot' : 'user', nth: counts.get(side)! });
    }
  }

  onMessage(message: Message): void {
    this.newest.set(sideOf(message), Math.max(message.id, this.newest.get(sideOf(message)) ?? 0));
  }

  forMessage(message: Message): Step {
    const { role, pressed, replyTo, location, contact, topicId, revisions } = message;
    const { text, isTextless } = revisions?.[0] ?? message;
    if (role === 'assistant') return { do: 'say', text, fromBot: true };
    if (pressed !== undefined && replyTo !== undefined) return this.press(replyTo, text, pressed);
    if (message.isViaBot) this.notes.add('A result of an inline query is sent as an ordinary message.');
    const topic = this.recording.thread.group?.topics?.find(({ id }) => id === topicId)?.name;
    const extras = {
      location,
      contact,
      topic,
      replyTo: this.refs.get(replyTo ?? 0),
      ...this.attachmentOf(message),
    };
    return {
      do: 'say',
      text: isTextless && (location ?? contact ?? message.media?.file) ? undefined : text,
      ...extras,
    };
  }

  forAct(act: Act): Step | undefined {
    if (act.kind === 'membership') {
      const { status, rights } = act.to;
      return status === 'creator' ? undefined : { do: 'member', status, user: act.member, rights };
    }
    const target = this.byId.get(act.messageId);
    if (!target || !this.refs.has(target.id))
      return void this.notes.add(`A ${act.kind} is left out: its message is gone.`);
    const isOwnLast = isFromUser(target) && (target.user ?? act.user) === act.user && this.isNewest(target);
    const message = this.refs.get(target.id);
    switch (act.kind) {
      case 'press':
        return this.press(target.id, act.label, act.data);
      case 'react':
        return {
          do: 'react',
          emoji: act.emoji,
          message: isFromBot(target) && this.isNewest(target) ? undefined : message,
        };
      case 'vote':
        return {
          do: 'vote',
          options: act.options.flatMap((index) => target.poll?.options[index]?.text ?? []),
          message,
        };
      case 'edit': {
        const count = (this.editCounts.get(target.id) ?? 0) + 1;
        this.editCounts.set(target.id, count);
        return {
          do: 'edit',
          text: (target.revisions?.[count] ?? target).text,
          message: isOwnLast ? undefined : message,
        };
      }
      default:
        return { do: act.kind, message: isOwnLast ? undefined : message };
    }
  }

  private isNewest(message: Message): boolean {
    return this.newest.get(sideOf(message)) === message.id;
  }

  /** By its label, unless only its data tells it from the others or stays the same. */
  private press(messageId: number, label: string, data: string): Step {
    const target = this.byId.get(messageId);
    const namesakes = target?.buttons?.flat().filter(({ text }) => text === label) ?? [];
    const labelVaries = varyingPartsOf(label).length > 0 && varyingPartsOf(data).length === 0;
    const message = target && this.isNewest(target) ? undefined : this.refs.get(messageId);
    return { do: 'press', button: namesakes.length > 1 || labelVaries ? data : label, message };
  }

  private attachmentOf({ media }: Message): Say {
    if (!media?.file) return {};
    const { kind, name, mimeType = 'application/octet-stream', file } = media;
    const base64 = this.recording.files.get(file.id);
    if (!base64)
      this.notes.add(
        `${quote(name ?? kind)} is too big to hold here. Put its path in place of the stand-in.`,
      );
    return { [kind]: `data:${mimeType};base64,${base64 ?? STAND_IN}`, name };
  }
}

const sideOf = (message: Message) => `${message.threadId} ${isFromBot(message)}`;
