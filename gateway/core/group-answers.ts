// A bot in a group need not say whom it answers, so an erasure has to tell from the order and the words.
import { Act } from './acts.ts';
import { foldCase } from './history.ts';
import { describeMessage } from './message-text.ts';
import type { Message } from './message.ts';
import { belongsTo } from './user-key.ts';

const PHRASE_WORDS = 4;
/** Anything shorter, such as "hello", turns up in a bot's messages by chance. */
const MIN_PHRASE_LENGTH = 8;

/** What the bot has heard since it last spoke. */
class Prompts {
  isAnswered = false;
  private hasTheirs = false;
  private endsWithTheirs = false;
  private readonly theirWords = new Set<string>();
  private readonly otherWords = new Set<string>();

  /** Without words it is a line such as "Lin joined", which counts only while it is the last. */
  add(isTheirs: boolean, words?: string[]): void {
    this.endsWithTheirs = isTheirs;
    this.hasTheirs ||= isTheirs && words !== undefined;
    for (const word of words ?? []) (isTheirs ? this.theirWords : this.otherWords).add(word);
  }

  /** Where several people spoke, an answer is theirs unless its words point only to someone else. */
  mayBeAnsweredBy(words: string[]): boolean {
    const { theirWords, otherWords } = this;
    const onlyIn = (one: Set<string>, other: Set<string>) =>
      words.some((word) => one.has(word) && !other.has(word));
    const isForOthers = onlyIn(otherWords, theirWords) && !onlyIn(theirWords, otherWords);
    return (this.hasTheirs || this.endsWithTheirs) && !isForOthers;
  }
}

/**
 * The bot's messages in a group that answer a user, or that repeat a phrase which only they had used. `theirs` is
 * all that is being erased of theirs, in any chat.
 */
export function answersInGroups(histories: Message[][], theirs: Message[], key: string): Message[] {
  const firstSaid = new Map<string, number>();
  for (const message of theirs.filter(isSpeech).toSorted((a, b) => b.timestamp - a.timestamp)) {
    for (const words of wordingsOf(message)) {
      for (const phrase of phrasesIn(words, Math.min(words.length, PHRASE_WORDS)))
        firstSaid.set(phrase, message.timestamp);
    }
  }
  const theirIds = new Set(theirs.map(({ id }) => id));
  return histories.flatMap((history) => [
    ...answersIn(history, theirIds, key),
    ...repeatsIn(history, theirIds, firstSaid),
  ]);
}

function* answersIn(history: Message[], theirIds: Set<number>, key: string): Generator<Message> {
  const spoken = new Set(history.filter(isSpeech).map(({ id }) => id));
  let prompts = new Prompts();
  const hear = (isTheirs: boolean, words?: string[]) => {
    if (prompts.isAnswered) prompts = new Prompts();
    prompts.add(isTheirs, words);
  };
  for (const message of history) {
    const { id, role, author, service, delivery, replyTo = 0, acts = [] } = message;
    if (role === 'user' && delivery !== 'withheld')
      hear(theirIds.has(id), service ? undefined : [...wordingsOf(message).flat(), ...wordsIn(author)]);
    if (role === 'assistant' && !service) {
      prompts.isAnswered = true;
      if (theirIds.has(replyTo)) yield message;
      else if (!spoken.has(replyTo) && prompts.mayBeAnsweredBy(wordingsOf(message).flat())) yield message;
    }
    for (const act of acts)
      if (act.kind === 'press' || act.kind === 'edit') hear(belongsTo(Act, act, key), []);
  }
}

function repeatsIn(history: Message[], theirIds: Set<number>, firstSaid: Map<string, number>): Message[] {
  const theirPhrasesIn = (message: Message) =>
    wordingsOf(message)
      .flatMap((words) =>
        Array.from({ length: PHRASE_WORDS }, (_, index) => phrasesIn(words, index + 1)).flat(),
      )
      .filter((phrase) => firstSaid.has(phrase));
  const shared = new Set(
    history.filter((message) => isSpeech(message) && !theirIds.has(message.id)).flatMap(theirPhrasesIn),
  );
  return history.filter((message) => {
    const { role, timestamp, editedAt = 0 } = message;
    const isRepeat = (phrase: string) =>
      !shared.has(phrase) && (firstSaid.get(phrase) as number) <= Math.max(timestamp, editedAt);
    return role === 'assistant' && theirPhrasesIn(message).some(isRepeat);
  });
}

const isSpeech = ({ role, service }: Message) => role === 'user' && !service;

/** The words of each text that a message holds or held, without the command or mention that it begins with. */
function wordingsOf(message: Message): string[][] {
  const { revisions = [], buttons = [], poll } = message;
  const parts = [...revisions, ...buttons.flat(), ...(poll?.options ?? [])];
  return [describeMessage(message), ...parts.map(({ text }) => text)].map((text) =>
    wordsIn(text.replace(/^[/@]\S+/, '')),
  );
}

const wordsIn = (text: string): string[] => foldCase(text).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

function phrasesIn(words: string[], length: number): string[] {
  return Array.from({ length: words.length - length + 1 }, (_, start) =>
    words.slice(start, start + length).join(' '),
  ).filter((phrase) => phrase.length >= MIN_PHRASE_LENGTH);
}
