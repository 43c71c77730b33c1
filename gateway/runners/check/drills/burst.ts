import { comesAbout, finish } from '../answers.ts';
import type { Drill } from '../drill.ts';
import type { Chat, Exchange } from '../exchange.ts';
import { condemn } from '../outcome.ts';
import type { Stage } from '../stage.ts';

const USERS = 3;

export const SHARED_STATE = {
  cause: 'The current chat, or the history, is kept in a variable that all chats share.',
  cure: 'Key all state by chat id, and reply to the chat of the message in hand.',
};

/** Baileys gets a batch only as a backlog, which many bots ignore whole. Without one, messages come back to back. */
const isBatchLive = async (stage: Stage) => (await stage.transport()) !== 'socket';

async function newChats(stage: Stage, count: number): Promise<Chat[]> {
  stage.requirePeople(count);
  const chats: Chat[] = [];
  for (let seat = 0; seat < count; seat++) chats.push(await stage.chat(seat));
  return chats;
}

async function sayIn(stage: Stage, chats: Chat[], texts: string[], inBatch: boolean): Promise<Exchange[]> {
  if (inBatch) await stage.fault({ kind: 'hold', method: 'deliver' });
  const exchanges: Exchange[] = [];
  for (const [seat, chat] of chats.entries()) exchanges.push(await stage.say(chat, texts[seat] as string));
  if (inBatch) await stage.clearFaults();
  return exchanges;
}

/** Has these texts reach the bot together, each from a different user. */
export async function sayTogether(stage: Stage, texts: string[]): Promise<Exchange[]> {
  return sayIn(stage, await newChats(stage, texts.length), texts, await isBatchLive(stage));
}

const unanswered = (probes: Exchange[]) => probes.filter((probe) => !probe.isAnswered);

async function probeAll(stage: Stage, chats: Chat[], inBatch: boolean): Promise<Exchange[]> {
  const probes = await sayIn(stage, chats, Array<string>(USERS).fill(stage.probeText), inBatch);
  await comesAbout(stage, () => unanswered(probes).length === 0, (USERS - 1) * stage.habits.slowestMs);
  for (const probe of probes) if (probe.isAnswered) await finish(stage, probe);
  return probes;
}

function requireAllAnswered(stage: Stage, probes: Exchange[]): void {
  for (const { chat } of probes) stage.record(chat, { do: 'expect', as: chat.person.key, atLeast: 1 });
  const names = unanswered(probes).map(({ name }) => name);
  if (names.length === 0) return;
  const { least, most } = stage.habits.parts(false);
  const rich = probes.find(({ replies }) => replies.length >= least + most);
  condemn(
    `${USERS} users wrote at the same moment, and ${names.join(' and ')} got no answer${rich ? `, while ${rich.name} got several` : ''}.`,
    undefined,
    { advice: rich && SHARED_STATE },
  );
}

/**
 * Baileys gathers a backlog for 100 ms, and a new user's first message can take that long to decrypt.
 * So it comes from those who have just written, if the bot answers a user twice.
 */
async function tryBacklog(stage: Stage, known: Chat[]): Promise<void> {
  const { answersAgain } = stage.habits;
  const chats = answersAgain ? known : await newChats(stage, USERS);
  // A bot that ignores every backlog is the business of offline-fresh.
  const isSplit = (probes: Exchange[]) => ![0, USERS].includes(unanswered(probes).length);
  const stepCount = stage.scene.steps.length;
  let probes = await probeAll(stage, chats, true);
  if (isSplit(probes) && answersAgain) {
    // It may only throttle users who write again so soon.
    stage.scene.steps.length = stepCount;
    probes = await probeAll(stage, chats, true);
  }
  if (isSplit(probes)) requireAllAnswered(stage, probes);
}

export const burst: Drill = {
  async run(stage) {
    stage.lastDeed = `${USERS} users wrote at once`;
    const [chats, inBatch] = [await newChats(stage, USERS), await isBatchLive(stage)];
    requireAllAnswered(stage, await probeAll(stage, chats, inBatch));
    if (!inBatch) await tryBacklog(stage, chats);
    return `All ${USERS} users who wrote at once were answered.`;
  },
  advice: ({ platform }) => ({
    cause: 'The bot handles one message of a batch, or drops what comes while it is busy.',
    cure: `Loop over every ${{ telegram: 'update', whatsapp: 'message of an upsert', 'whatsapp-cloud': 'entry, change and message' }[platform]}, and queue by chat instead of dropping.`,
  }),
};
