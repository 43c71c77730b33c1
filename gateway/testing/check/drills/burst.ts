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

/** Has these texts reach the bot together, each from a different user. */
export async function sayTogether(stage: Stage, texts: string[], inBatch?: boolean): Promise<Exchange[]> {
  stage.requirePeople(texts.length);
  inBatch ??= await isBatchLive(stage);
  const chats: Chat[] = [];
  for (const seat of texts.keys()) chats.push(await stage.chat(seat));
  if (inBatch) await stage.fault({ kind: 'hold', method: 'deliver' });
  const exchanges: Exchange[] = [];
  for (const [seat, chat] of chats.entries()) exchanges.push(await stage.say(chat, texts[seat] as string));
  if (inBatch) await stage.clearFaults();
  return exchanges;
}

async function tryBurst(stage: Stage, { asBacklog = false } = {}): Promise<void> {
  const probes = await sayTogether(stage, Array<string>(USERS).fill(stage.probeText), asBacklog || undefined);
  const unanswered = () => probes.filter((probe) => !probe.isAnswered);
  await comesAbout(stage, () => unanswered().length === 0, (USERS - 1) * stage.habits.slowestMs);
  const [first] = unanswered();
  // A bot that ignores every backlog is the business of offline-fresh.
  if (asBacklog && unanswered().length === USERS) return;
  if (first) {
    const names = unanswered().map(({ name }) => name);
    const { least, most } = stage.habits.parts(false);
    const rich = probes.find(({ replies }) => replies.length >= least + most);
    condemn(
      `${USERS} users wrote at the same moment, and ${names.join(' and ')} got no answer${rich ? `, while ${rich.name} got several` : ''}.`,
      { do: 'expect', as: first.chat.person.key, atLeast: 1 },
      { advice: rich && SHARED_STATE },
    );
  }
  for (const probe of probes) await finish(stage, probe);
}

export const burst: Drill = {
  async run(stage) {
    stage.lastDeed = `${USERS} users wrote at once`;
    await tryBurst(stage);
    if (!(await isBatchLive(stage))) {
      await stage.newScene();
      await tryBurst(stage, { asBacklog: true });
    }
    return `All ${USERS} users who wrote at once were answered.`;
  },
  advice: ({ platform }) => ({
    cause: 'The bot handles one message of a batch, or drops what comes while it is busy.',
    cure: `Loop over every ${{ telegram: 'update', whatsapp: 'message of an upsert', 'whatsapp-cloud': 'entry, change and message' }[platform]}, and queue by chat instead of dropping.`,
  }),
};
