import type { MessageRef } from '../../actions/fields.ts';
import type { Step } from '../../actions/index.ts';
import { newestLabelsIn } from '../../actions/targets.ts';
import type { Native } from '../../core/content.ts';
import { refuse } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { isFromBot, isFromUser, type ChatLog } from '../../driver/chat-log.ts';
import { quote } from '../../driver/wording.ts';
import type { Recording } from '../scenarios/export/recording.ts';
import type { Turn } from '../scenarios/export/turns.ts';
import { Counterparts, type Press } from './counterparts.ts';

const FIX = 'Go on by hand.';

/** Has a step name what the replay has in place of the old chat's message, button or account. */
export class StepAdapter {
  private readonly counterparts = new Counterparts();
  private readonly messages: Map<number, Message>;

  constructor(
    private readonly recording: Recording,
    private readonly note: (text: string) => void,
  ) {
    this.messages = new Map(recording.messages.map((message) => [message.id, message]));
  }

  /** `newIds` is to collect the messages that the turn brings this time. */
  begin({ said, answers }: Turn, newIds: Set<number>): void {
    const sent = said?.albumId
      ? this.recording.messages.filter(({ albumId }) => albumId === said.albumId)
      : (said ?? []);
    this.counterparts.add([sent, answers.map(({ message }) => message)].flat(), newIds);
  }

  /** Throws if nothing stands in that place. */
  adapt({ step, said, act, threadId }: Turn, log: ChatLog): Step {
    if (step.do === 'update') {
      const { thread, others, groups } = this.recording;
      const before = [...others, ...groups].find(({ id }) => id === threadId) ?? thread;
      // A live one names its stand-ins, which the new thread needs too.
      const live = this.messages.get((said?.id ?? 0) - 1)?.isStandIn;
      return { ...step, live, payload: readdressed(step.payload, before, log.thread!) };
    }
    const oldId = act?.messageId ?? (step.do === 'forward' ? said?.forwardOf : said?.replyTo);
    const old = this.messages.get(oldId ?? 0);
    if (step.do === 'press') {
      const [label, data] = said ? [said.text, said.pressed] : [act?.label, act?.data];
      return { ...step, ...this.findButton({ label: String(label), data: String(data) }, old, log) };
    }
    const found =
      old && (isFromBot(old) || isFromUser(old)) ? this.counterparts.messageFor(old, log) : undefined;
    const ref = found && refTo(found, log);
    if (step.do === 'say') {
      if (step.replyTo && !ref)
        this.note(`${quote(said!.text)} was sent as no reply: the message that it answered did not come.`);
      return { ...step, replyTo: ref };
    }
    if (!old || !('message' in step)) return step;
    if (!ref) refuse(`The message ${quote(old.text)} did not come, nor one in its place.`, FIX);
    // How a payment ends is what the fix may have changed.
    return step.do === 'pay' ? { ...step, message: ref, outcome: 'answered' } : { ...step, message: ref };
  }

  private findButton(press: Press, old: Message | undefined, log: ChatLog) {
    const { message, button } =
      this.counterparts.buttonFor(press, old, log) ?? refuse(`The bot now offers ${offerIn(log)}.`, FIX);
    if (button.text !== press.label)
      this.note(`${quote(button.text)} was pressed in place of ${quote(press.label)}.`);
    return { button: button.data!, message: refTo(message, log) };
  }
}

/** A payload that still named the old account would go to the old thread. */
function readdressed(payload: Native, ...threads: [from: Thread, to: Thread]): Native {
  const [from, to] = threads.map(({ account }) => /\d+/.exec(account)?.[0]);
  return JSON.parse(
    JSON.stringify(payload).replaceAll(/\d+/g, (digits) => (digits === from && to) || digits),
  );
}

const offerIn = (log: ChatLog) =>
  newestLabelsIn(log)
    .map((label) => quote(label))
    .join(', ') || 'no button';

function refTo(message: Message, log: ChatLog): MessageRef {
  const isBots = isFromBot(message);
  const side = [...log.messages.values()].filter(isBots ? isFromBot : isFromUser);
  return { from: isBots ? 'bot' : 'user', nth: side.findIndex(({ id }) => id === message.id) + 1 };
}
