import { allowAnswer, comesAbout, settle } from '../answers.ts';
import { quoted, type Drill } from '../drill.ts';
import type { Chat } from '../exchange.ts';
import { condemn, skip } from '../outcome.ts';
import type { Stage } from '../stage.ts';

const dialogueOf = ({ bot }: Stage) =>
  bot.memory ??
  skip('It needs a dialogue. Give the bot "memory": { "tell", "ask", "expect" } in threadlab.json.');

/** Gives the answer if it lacks the fact, "" if there is none, and nothing if the bot remembers. */
async function forgets(stage: Stage, chat: Chat, extraMs: number): Promise<string | undefined> {
  const { ask, expect } = dialogueOf(stage);
  const question = await stage.say(chat, ask);
  stage.habits.chatter.push(question);
  stage.record(chat, { do: 'expect', as: chat.person.key, matches: anyCase(expect) });
  const remembers = await comesAbout(stage, () => question.mentions(expect), extraMs);
  await settle(stage);
  return remembers ? undefined : question.replies.map(({ message }) => message.text).join(' ');
}

export const anyCase = (text: string) => new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'i');

async function tellFact(stage: Stage): Promise<Chat> {
  const chat = await stage.chat();
  const told = await stage.say(chat, dialogueOf(stage).tell);
  await allowAnswer(stage, told);
  // It may store the fact only after the last of its answer.
  await settle(stage, 300 + 1.2 * stage.habits.chatterMs);
  if (told.isAnswered) stage.record(chat, { do: 'expect', as: chat.person.key, atLeast: 1 });
  return chat;
}

/** Why the dialogue proves nothing about this bot, if it does not. */
async function findFlaw(stage: Stage): Promise<string | undefined> {
  const { ask, expect } = dialogueOf(stage);
  if (!stage.cast.isListed) {
    const cold = await stage.say(await stage.chat(), ask);
    await allowAnswer(stage, cold);
    if (cold.mentions(expect)) return `The bot says ${quoted(expect)} to a user who never told it.`;
  }
  const answer = await forgets(stage, await tellFact(stage), stage.habits.deadlineMs / 2);
  return answer === undefined ? undefined : `The bot does not say ${quoted(expect)} even when left alone.`;
}

const flaws = new WeakMap<Stage, { flaw?: string }>();

/** Tells the fact, does the deed, and asks. First, once, shows that the dialogue works undisturbed. */
export async function recallAcross(
  stage: Stage,
  deed: string,
  act: (chat: Chat) => Promise<void>,
): Promise<void> {
  const { tell, ask } = dialogueOf(stage);
  const { flaw } = flaws.get(stage) ?? { flaw: await findFlaw(stage) };
  flaws.set(stage, { flaw });
  if (flaw) skip(flaw);

  await stage.newScene();
  const chat = await tellFact(stage);
  stage.lastDeed = deed;
  await act(chat);
  const answer = await forgets(stage, chat, 3 * stage.habits.chatterMs);
  if (answer === undefined) return;
  const got = answer ? quoted(answer) : 'no answer';
  condemn(`${chat.person.name} said ${quoted(tell)}. After ${deed}, ${quoted(ask)} got ${got}.`);
}

export const memory: Drill = {
  async run(stage) {
    await recallAcross(stage, 'a restart', () => stage.restart());
    return 'It remembered the conversation across a restart.';
  },
  advice: () => ({
    cause: 'The conversation is kept in the process’s memory.',
    cure: 'Keep both sides of it in durable storage, keyed by chat, and write before you answer.',
  }),
};
