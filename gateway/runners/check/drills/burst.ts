import { comesAbout, finish } from '../answers.ts';
import { HOLD_DELIVERIES, type Drill } from '../drill.ts';
import type { Chat } from '../../../driver/chat-log.ts';
import type { Exchange } from '../../../driver/exchange.ts';
import type { Advice } from '../../../platforms/definition.ts';
import { fail } from '../outcome.ts';
import type { Session } from '../session.ts';

const USERS = 3;

export const SHARED_STATE: Advice = {
  cause: 'The current chat, or the history, is kept in a variable that all chats share.',
  cure: 'Key all state by chat id, and reply to the chat of the message in hand.',
  topic: 'shared-state',
};

/** Baileys gets a batch only as a backlog, which many bots ignore whole. Without one, messages come back to back. */
const isBatchLive = async (session: Session) => (await session.transport()) !== 'socket';

async function newChats(session: Session, count: number): Promise<Chat[]> {
  session.requirePeople(count);
  const chats: Chat[] = [];
  for (let seat = 0; seat < count; seat++) chats.push(await session.chat(seat));
  return chats;
}

async function sayIn(
  session: Session,
  chats: Chat[],
  texts: string[],
  inBatch: boolean,
): Promise<Exchange[]> {
  if (inBatch) await session.fault(HOLD_DELIVERIES);
  const exchanges: Exchange[] = [];
  for (const [seat, chat] of chats.entries()) exchanges.push(await session.say(chat, texts[seat] as string));
  if (inBatch) await session.clearFaults();
  return exchanges;
}

/** Has these texts reach the bot together, each from a different user. */
export async function sayTogether(session: Session, texts: string[]): Promise<Exchange[]> {
  return sayIn(session, await newChats(session, texts.length), texts, await isBatchLive(session));
}

const unanswered = (probes: Exchange[]) => probes.filter((probe) => !probe.isAnswered);

async function probeAll(session: Session, chats: Chat[], inBatch: boolean): Promise<Exchange[]> {
  const probes = await sayIn(session, chats, Array<string>(USERS).fill(session.probeText), inBatch);
  await comesAbout(session, () => unanswered(probes).length === 0, (USERS - 1) * session.pace.slowestMs);
  for (const probe of probes) if (probe.isAnswered) await finish(session, probe);
  return probes;
}

function requireAllAnswered(session: Session, probes: Exchange[]): void {
  for (const { chat } of probes) session.expect({ do: 'expect', as: chat.user, atLeast: 1 });
  const names = unanswered(probes).map(({ name }) => name);
  if (names.length === 0) return;
  const { least, most } = session.pace.parts(false);
  const rich = probes.find(({ replies }) => replies.length >= least + most);
  fail(
    `${USERS} users wrote at the same moment, and ${names.join(' and ')} got no answer${rich ? `, while ${rich.name} got several` : ''}.`,
    undefined,
    { advice: rich && SHARED_STATE },
  );
}

/**
 * Baileys gathers a backlog for 100 ms, and a new user's first message can take that long to decrypt.
 * So it comes from those who have just written, if the bot answers a user twice.
 */
async function tryBacklog(session: Session, known: Chat[]): Promise<void> {
  const { answersAgain } = session.pace;
  const chats = answersAgain ? known : await newChats(session, USERS);
  // A bot that ignores every backlog is the business of offline-fresh.
  const isSplit = (probes: Exchange[]) => ![0, USERS].includes(unanswered(probes).length);
  let probes = await probeAll(session, chats, true);
  // It may only throttle users who write again so soon.
  if (isSplit(probes) && answersAgain) probes = await probeAll(session, chats, true);
  if (isSplit(probes)) requireAllAnswered(session, probes);
}

/** A webhook can hold several messages in one list, or each in a list of its own. The first comes about when someone writes twice. */
async function tryOneList(session: Session): Promise<void> {
  const [first, ...others] = await newChats(session, USERS);
  const chats = [first!, first!, ...others];
  const probes = await sayIn(session, chats, Array<string>(chats.length).fill(session.probeText), true);
  const owed = probes.slice(2);
  for (const probe of probes.slice(0, 2)) session.excused.add(probe);
  await comesAbout(session, () => unanswered(owed).length === 0, USERS * session.pace.slowestMs);
  for (const probe of probes) if (probe.isAnswered) await finish(session, probe);
  requireAllAnswered(session, owed);
}

export const burst: Drill = {
  async run(session) {
    session.lastAction = `${USERS} users wrote at once`;
    const [chats, inBatch] = [await newChats(session, USERS), await isBatchLive(session)];
    requireAllAnswered(session, await probeAll(session, chats, inBatch));
    if (!inBatch) await tryBacklog(session, chats);
    // Listed users have only just written, so the bot may throttle them.
    if ((await session.transport()) === 'webhook' && !session.testers.isListed) await tryOneList(session);
    return `All ${USERS} users who wrote at once were answered.`;
  },
  advice: {
    cause: 'The bot handles one message of a batch, or drops what comes while it is busy.',
    cure: 'Loop over every message of a batch, and queue by chat instead of dropping.',
  },
};
