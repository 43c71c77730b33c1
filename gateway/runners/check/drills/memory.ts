import { escapePattern } from '../../../core/wording.ts';
import { allowAnswer, comesAbout } from '../answers.ts';
import { quote, type Drill } from '../drill.ts';
import type { Chat } from '../../../driver/chat-log.ts';
import { fail, skip } from '../outcome.ts';
import type { Session } from '../session.ts';

const dialogueOf = ({ bot }: Session) =>
  bot.memory ??
  skip('It needs a dialogue. Give the bot "memory": { "tell", "ask", "expect" } in threadlab.json.');

/** Gives the answer if it lacks the fact, "" if there is none, and nothing if the bot remembers. */
async function forgets(session: Session, chat: Chat, extraMs: number): Promise<string | undefined> {
  const { ask, expect } = dialogueOf(session);
  const question = await session.say(chat, ask);
  session.pace.chatter.push(question);
  session.expect({ do: 'expect', as: chat.user, matches: anyCase(expect) });
  const remembers = await comesAbout(session, () => question.mentions(expect), extraMs);
  await session.finished();
  return remembers ? undefined : question.replies.map(({ message }) => message.text).join(' ');
}

export const anyCase = (text: string) => `/${escapePattern(text)}/i`;

async function tellFact(session: Session): Promise<Chat> {
  const chat = await session.chat();
  const told = await session.say(chat, dialogueOf(session).tell);
  await allowAnswer(session, told);
  // It may store the fact only after the last of its answer.
  await session.finished(300 + 1.2 * session.pace.chatterMs);
  if (told.isAnswered) session.expect({ do: 'expect', as: chat.user, atLeast: 1 });
  return chat;
}

/** Why the dialogue proves nothing about this bot, if it does not. */
async function findFlaw(session: Session): Promise<string | undefined> {
  const { ask, expect } = dialogueOf(session);
  if (!session.testers.isListed) {
    const cold = await session.say(await session.chat(), ask);
    await allowAnswer(session, cold);
    if (cold.mentions(expect)) return `The bot says ${quote(expect)} to a user who never told it.`;
  }
  const answer = await forgets(session, await tellFact(session), session.pace.deadlineMs / 2);
  return answer === undefined ? undefined : `The bot does not say ${quote(expect)} even when left alone.`;
}

const flaws = new WeakMap<Session, { flaw?: string }>();

/** Tells the fact, does something to the bot, and asks. First, once, shows that the dialogue works undisturbed. */
export async function recallAcross(
  session: Session,
  what: string,
  act: (chat: Chat) => Promise<void>,
): Promise<void> {
  const { tell, ask } = dialogueOf(session);
  const { flaw } = flaws.get(session) ?? { flaw: await findFlaw(session) };
  flaws.set(session, { flaw });
  if (flaw) skip(flaw);

  await session.newLog();
  const chat = await tellFact(session);
  session.lastAction = what;
  await act(chat);
  const answer = await forgets(session, chat, 3 * session.pace.chatterMs);
  if (answer === undefined) return;
  const got = answer ? quote(answer) : 'no answer';
  fail(`${chat.userName} said ${quote(tell)}. After ${what}, ${quote(ask)} got ${got}.`);
}

export const memory: Drill = {
  async run(session) {
    await recallAcross(session, 'a restart', () => session.perform({ do: 'restart' }));
    return 'It remembered the conversation across a restart.';
  },
  reach: 'user',
  advice: {
    cause: 'The conversation is kept in the process’s memory.',
    cure: 'Keep both sides of it in durable storage, keyed by chat, and write before you answer.',
    topic: 'lost-state',
  },
};
