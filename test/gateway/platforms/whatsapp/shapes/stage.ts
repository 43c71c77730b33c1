import { makeBaileysWorkspace, startPuppet } from '../../../../support/baileys.ts';
import { keepForSuite } from '../../../../support/cleanup.ts';
import { makePng } from '../../../../support/workspace.ts';

export const PNG = { name: 'a.png', base64: makePng(3, 2).toString('base64') };
export const WEEK_SECONDS = 604_800;

export let bot, gateway;

export function useBot() {
  keepForSuite(async () => {
    bot = await startPuppet(makeBaileysWorkspace());
    ({ gateway } = bot);
  });
}

/** The whole of what Baileys handed to the bot. */
export async function got(sent) {
  const { key } = typeof sent === 'function' ? await bot.saw('upsert', sent) : await bot.upsertOf(sent);
  return bot.run(({ received, id }) => received.get(id), key);
}
export const call = (method, ...args) =>
  bot.run(({ socket, name, given }) => socket[name](...given), { name: method, given: args });
export const send = (...args) =>
  bot.send(({ socket, given }) => socket.sendMessage(...given), { given: args });
export const newGroup = async (title, fields) =>
  (
    await gateway.call('createGroup', {
      bot: 'shop',
      platform: 'whatsapp',
      users: ['ada', 'lin'],
      title,
      ...fields,
    })
  ).threadId;
export const jidOfGroup = async (title) =>
  (await bot.saw('groups.upsert', ({ subject }) => subject === title)).id;
export const download = ({ platformId }) =>
  bot.run(
    async ({ baileys, received, id }) =>
      (await baileys.downloadMediaMessage(received.get(id), 'buffer', {})).toString('base64'),
    { id: platformId },
  );
