import type { ExportContext } from '../../../actions/action.ts';
import type { MessageRef } from '../../../actions/fields.ts';
import { EXPORTERS, type Step } from '../../../actions/index.ts';
import type { Act } from '../../../core/acts.ts';
import type { Message } from '../../../core/message.ts';
import { isFromBot, isFromUser } from '../../../driver/chat-log.ts';
import { nameOfGroup } from './groups.ts';
import type { Recording } from './recording.ts';

export type Notes = Pick<ExportContext, 'note' | 'advise'>;

const sideOf = (message: Message) => `${message.threadId} ${isFromBot(message)}`;
const deedOf = ({ kind, messageId }: Act) => `${kind} ${messageId}`;

/** Has the actions turn what users said and did into steps. It must be given them in order. */
export class UserSteps {
  private readonly context: ExportContext;
  private readonly timesDone = new Map<string, number>();
  /** By thread, the ids of the newest message of each side so far. */
  private readonly newest = new Map<string, number>();

  constructor({ thread, groups, messages, files }: Recording, notes: Notes) {
    const byId = new Map(messages.map((message) => [message.id, message]));
    const [refs, counts] = [new Map<number, MessageRef>(), new Map<string, number>()];
    for (const message of messages.filter((each) => isFromBot(each) || isFromUser(each))) {
      const nth = (counts.get(sideOf(message)) ?? 0) + 1;
      counts.set(sideOf(message), nth);
      refs.set(message.id, { from: isFromBot(message) ? 'bot' : 'user', nth });
    }
    const albums = new Map<string | undefined, Message[]>();
    for (const message of messages.filter(({ albumId }) => albumId))
      albums.set(message.albumId, [...(albums.get(message.albumId) ?? []), message]);
    this.context = {
      thread,
      message: (id) => byId.get(id),
      refOf: (id) => refs.get(id),
      albumOf: (message) => albums.get(message.albumId) ?? [message],
      nameOfChat: (id) => nameOfGroup(id, [thread, ...groups]),
      isNewest: (message) => this.newest.get(sideOf(message)) === message.id,
      timesDone: (act) => this.timesDone.get(deedOf(act)) ?? 0,
      file: (id) => files.get(id),
      ...notes,
    };
  }

  onMessage(message: Message): void {
    this.newest.set(sideOf(message), Math.max(message.id, this.newest.get(sideOf(message)) ?? 0));
  }

  /** Nothing for the later messages of an album, which the step of its first one sends, nor for an automatic forward. */
  forMessage(message: Message): Step | undefined {
    if (message.postId || this.context.albumOf(message)[0]?.id !== message.id) return undefined;
    return EXPORTERS.map((exporter) => exporter.message?.(message, this.context)).find(Boolean);
  }

  forAct(act: Act): Step | undefined {
    const { context } = this;
    if (act.messageId !== undefined && !context.refOf(act.messageId))
      return void context.note(`A ${act.kind} is left out: its message is gone.`);
    this.timesDone.set(deedOf(act), context.timesDone(act) + 1);
    return EXPORTERS.map((exporter) => exporter.act?.(act, context)).find(Boolean);
  }
}
