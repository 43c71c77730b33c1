import { z } from 'zod';
import { Contact, Location } from '../core/content.ts';
import type { Core } from '../core/core.ts';
import { DICE_SIDES, throwDice } from '../core/dice.ts';
import { refuse } from '../core/errors.ts';
import type { Message } from '../core/message.ts';
import type { Thread } from '../core/model.ts';
import type { Draft } from '../core/threads.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { Text } from './fields.ts';
import { threadWith } from './route.ts';

// What a user can send that is neither a text nor a file.

const NewPoll = z.strictObject({
  question: Text.max(255),
  options: z.array(Text.max(100)).min(2).max(12),
  isAnonymous: z.boolean().optional().describe('By default it is, where the platform has such polls.'),
  allowsMultiple: z.boolean().optional(),
  correct: Text.optional().describe('The right option, which makes it a quiz.'),
});

const Throw = z.union([
  Text,
  z.strictObject({
    emoji: Text.optional(),
    value: z.int().min(1).optional().describe('Without it, the throw is random.'),
  }),
]);

const Cards = z.object({
  location: Location.optional(),
  contact: Contact.optional(),
  poll: NewPoll.optional(),
  dice: Throw.optional().describe('An emoji such as 🎲, or such as {emoji: 🎯, value: 6}.'),
});
type Cards = z.infer<typeof Cards>;

export const cardFields = Cards.shape;
export const CARD_KINDS = Cards.keyof().options;

export function cardOf(core: Core, thread: Thread, cards: Cards): Partial<Draft> | undefined {
  const { location, contact, poll, dice } = cards;
  if (location)
    return { location, media: { kind: 'location', name: `${location.latitude}, ${location.longitude}` } };
  if (contact) return { contact, media: { kind: 'contact', name: `${contact.name}, ${contact.phone}` } };
  if (poll) return pollOf(core, thread, poll);
  if (!dice) return undefined;
  threadWith(core, thread.id, 'dice', 'dice');
  const { emoji, value } = typeof dice === 'string' ? { emoji: dice, value: undefined } : dice;
  const ranges = Array.from(DICE_SIDES, ([each, sides]) => `${each} 1–${sides}`).join(', ');
  return throwDice(emoji, value) ?? refuse('There is no such throw.', `Use one of ${ranges}.`);
}

function pollOf(core: Core, thread: Thread, given: z.infer<typeof NewPoll>): Partial<Draft> {
  const { polls, plainPolls, unsupportedMessages } = PLATFORMS[thread.platform].capabilities;
  const { question, options, isAnonymous = !plainPolls, allowsMultiple = false, correct } = given;
  if (plainPolls && (isAnonymous || correct !== undefined))
    refuse('A poll here is never anonymous, nor a quiz.', 'Leave out "isAnonymous" and "correct".');
  if (plainPolls && new Set(options).size < options.length)
    refuse('Two of the poll’s options are the same.', 'Reword one.');
  if (!unsupportedMessages) threadWith(core, thread.id, 'polls', 'polls from users');
  if (correct !== undefined && !options.includes(correct))
    refuse(`The poll has no option "${correct}".`, 'Give "correct" the text of one.');
  return {
    media: { kind: 'poll', name: question },
    poll: {
      question,
      options: options.map((text) => ({ text, voters: [] })),
      isAnonymous,
      allowsMultiple,
      allowsRevoting: correct === undefined,
      isClosed: false,
      correct: correct === undefined ? undefined : [options.indexOf(correct)],
    },
    unsupported: polls ? undefined : 'poll',
  };
}

export function exportCard({ location, contact, poll, dice }: Message): Cards {
  return {
    location,
    contact,
    dice,
    poll: poll && {
      question: poll.question,
      options: poll.options.map(({ text }) => text),
      isAnonymous: poll.isAnonymous ? undefined : false,
      allowsMultiple: poll.allowsMultiple || undefined,
      correct: poll.options[poll.correct?.[0] ?? -1]?.text,
    },
  };
}
