import { isAnswered, plainProbe, settle } from '../answers.ts';
import type { Drill } from '../drill.ts';
import type { Exchange } from '../exchange.ts';
import { condemn } from '../outcome.ts';
import type { Stage } from '../stage.ts';

/** Both are plain black. */
const PICTURES = {
  photo: {
    type: 'png',
    base64:
      'iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQAAAACCEkxzAAAAD0lEQVR42mNgGAWjgHwAAAJAAAHgTR1EAAAAAElFTkSuQmCC',
  },
  sticker: {
    type: 'webp',
    base64: 'UklGRiwAAABXRUJQVlA4TCAAAAAv/8F/AAcQEf0PCASS/b1nKKL/Gf/5z3/+85///Of/AA==',
  },
};

/** Does something odd in a chat whose probe was answered. Gives false if it cannot be done there. */
type Oddity = (stage: Stage, probe: Exchange) => Promise<unknown>;

const edit: Oddity = async (stage, { chat, message, text: old }) => {
  if (stage.platform === 'whatsapp-cloud') return false;
  const text = `${old} again`;
  stage.record(chat, { do: 'edit', as: chat.person.key, text }, `${chat.person.name} edits the message`);
  return stage.client('editMessage', { id: chat.threadId, messageId: message?.id ?? 0, text });
};

const picture =
  (kind: keyof typeof PICTURES): Oddity =>
  (stage, { chat }) => {
    const { type, base64 } = PICTURES[kind];
    const name = `${kind}.${type}`;
    stage.record(chat, {
      do: 'say',
      as: chat.person.key,
      [kind]: `data:image/${type};base64,${base64}`,
      name,
    });
    return stage.client('sendFile', { id: chat.threadId, name, base64, kind });
  };

const reaction: Oddity = async (stage, { chat, replies }) => {
  const reply = replies.findLast(({ message }) => !message.isDeleted);
  if (!reply) return false;
  stage.record(chat, { do: 'react', as: chat.person.key, emoji: '👍' }, `${chat.person.name} reacts with 👍`);
  return stage.client('react', { id: chat.threadId, messageId: reply.message.id, emoji: '👍' });
};

const expiredButton: Oddity = async (stage, { chat, replies }) => {
  const { message } = replies.find((reply) => !reply.message.isDeleted && pressable(reply.message)) ?? {};
  const button = message && pressable(message)?.text;
  if (!message || !button) return false;
  await stage.fault({ kind: 'hold', method: 'deliver' });
  stage.record(chat, { do: 'press', as: chat.person.key, button }, `${chat.person.name} presses “${button}”`);
  await stage.client('pressButton', { id: chat.threadId, messageId: message.id, button });
  // Too late to answer the press, and soon enough for Telegram to still deliver it.
  await stage.advance('1m');
  return stage.clearFaults();
};

const pressable = ({ buttons }: Exchange['replies'][number]['message']) =>
  buttons?.flat().find(({ data }) => data !== undefined);

/** The probe's answer has set them off. */
const statuses: Oddity = async () => {};

const ODDITIES: [name: string, oddity: Oddity][] = [
  ['an edit', edit],
  ['a sticker', picture('sticker')],
  ['a photo', picture('photo')],
  ['a reaction', reaction],
  ['an expired button', expiredButton],
];

/** Gives the probe that followed it, or nothing if it could not be done. */
async function tryOddity(stage: Stage, before: Exchange, name: string, oddity: Oddity) {
  const { chat } = before;
  const aside = stage.open(chat, name);
  if ((await oddity(stage, before)) === false) return undefined;
  stage.lastDeed = name;
  // A slow bot's reaction to it would otherwise pass for the next probe's answer.
  await stage.watch.until(() => aside.isAnswered, 1.2 * stage.habits.slowestMs);
  await settle(stage);
  if (!stage.habits.answersAgain) return plainProbe(stage);
  // A second try, for a bot that throttles its users.
  for (let tries = 0; tries < 2; tries++) {
    const after = await stage.probe(chat);
    if (await isAnswered(stage, after)) return after;
  }
  return condemn(`After ${name}, ${chat.person.name} got no more answers, though other users did.`);
}

export const oddUpdates: Drill = {
  looksForCrashLoop: true,
  async run(stage) {
    const tried: string[] = [];
    if (stage.platform === 'whatsapp-cloud' && stage.statusTrouble !== 'floods') {
      await stage.newScene({ withStatuses: true });
      stage.lastDeed = 'a status webhook';
      await tryOddity(stage, await plainProbe(stage), stage.lastDeed, statuses);
      tried.push('status webhooks');
    }
    let probe: Exchange | undefined;
    for (const [index, [name, oddity]] of ODDITIES.entries()) {
      // A new user now and then, so that no quota is met. The last one has a first answer, where buttons are.
      if (!probe || index % 2 === 0) {
        await stage.newScene();
        probe = await plainProbe(stage);
      }
      const after: Exchange | undefined = await tryOddity(stage, probe, name, oddity);
      if (after) tried.push(name);
      probe = after ?? probe;
    }
    return `It still answered after ${new Intl.ListFormat('en-GB').format(tried)}.`;
  },
  advice: () => ({
    cause: 'The bot assumes that every update is a new text message, or that every call succeeds.',
    cure: 'Check an update’s kind before reading its fields, and catch errors around each update so that it is still confirmed.',
  }),
};
