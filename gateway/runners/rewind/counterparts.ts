import type { Button } from '../../core/content.ts';
import type { Message } from '../../core/message.ts';
import { isFromBot, isFromUser, type ChatLog } from '../../driver/chat-log.ts';
import { varyingPartsOf } from '../../driver/varying.ts';

/** The messages that one step brought, in the old chat and in the replay. */
interface Round {
  old: Message[];
  newIds: Set<number>;
}

export interface Press {
  label: string;
  data: string;
}

const sideOf = (message: Message) => (isFromBot(message) ? isFromBot : isFromUser);

/** A label without the ids, dates and times in it. */
const shapeOf = (label: string) =>
  varyingPartsOf(label).reduce((rest, part) => rest.replace(part, ''), label);

const pressablesOf = ({ buttons = [] }: Message) => buttons.flat().filter(({ data }) => data !== undefined);

/**
 * Finds what stands in the replay for a message or a button of the old chat. The fixed bot may send more messages,
 * word them otherwise, and give its buttons other data, so neither ids nor counts carry over.
 */
export class Counterparts {
  /** By the id of an old message. */
  private readonly rounds = new Map<number, Round>();

  /** An old message belongs to the first step that is given with it. The new ids may go on growing. */
  add(old: Message[], newIds: Set<number>): void {
    const round: Round = { old: [], newIds };
    for (const message of old) {
      if (this.rounds.has(message.id)) continue;
      round.old.push(message);
      this.rounds.set(message.id, round);
    }
  }

  messageFor(old: Message, log: ChatLog): Message | undefined {
    const isAlike = ({ text }: Message) => text === old.text;
    const all = [...log.messages.values()].filter((each) => sideOf(old)(each) && !each.isDeleted);
    const fresh = this.inRoundOf(old, all);
    const peers =
      this.rounds.get(old.id)?.old.filter((each) => each.threadId === old.threadId && sideOf(old)(each)) ??
      [];
    const inPlace = fresh.at(peers.findIndex(({ id }) => id === old.id) - peers.length);
    if (inPlace && isAlike(inPlace)) return inPlace;
    // Where the user was ahead of the bot, an answer came a step later than it does now.
    const late = isFromBot(old) && fresh.length < peers.length ? all.findLast(isAlike) : undefined;
    return fresh.find(isAlike) ?? late ?? inPlace ?? (isFromBot(old) ? fresh[0] : undefined);
  }

  /** Only the message itself, those that came with it, and the newest with buttons count: an older one is stale. */
  buttonFor(
    press: Press,
    old: Message | undefined,
    log: ChatLog,
  ): { message: Message; button: Button } | undefined {
    const all = [...log.messages.values()].filter((each) => !each.isDeleted && pressablesOf(each).length > 0);
    const own = old ? [this.messageFor(old, log) ?? [], this.inRoundOf(old, all).toReversed()].flat() : [];
    const candidates = [...own, ...all.slice(-1)];
    for (const find of waysToFind(press, old)) {
      for (const message of candidates) {
        const button = find(pressablesOf(message));
        if (button) return { message, button };
      }
    }
    return undefined;
  }

  private inRoundOf({ id }: Message, messages: Message[]): Message[] {
    return messages.filter((each) => this.rounds.get(id)?.newIds.has(each.id));
  }
}

/** The surest first. A label counts for more than data, since it is what the user chose. */
function waysToFind({ label, data }: Press, old: Message | undefined) {
  /** Of several that fit, the one in the old button's place, if the old message still shows that. */
  const byLabel = (fits: (button: Button) => boolean) => (buttons: Button[]) => {
    const [found, before] = [buttons.filter(fits), old ? pressablesOf(old).filter(fits) : []];
    const same = found.find((button) => button.data === data);
    if (same || (found.length === 1 && before.length <= 1)) return same ?? found[0];
    return found.length === before.length
      ? found[before.findIndex((button) => button.data === data)]
      : undefined;
  };
  return [
    byLabel(({ text }) => text === label),
    byLabel(({ text }) => shapeOf(text) === shapeOf(label) && shapeOf(label).trim() !== ''),
    (buttons: Button[]) => buttons.find((button) => button.data === data),
  ];
}
