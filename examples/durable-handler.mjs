// The handler of durable-grammy and durable-baileys. It also runs as it is, as a "handler" in threadlab.json.

const NAME = /\bmy name is (\p{L}+)/iu;

/** @type {import('threadlab').Handler} */
export default async function (turn) {
  await turn.reply(await answer(turn));
}

async function answer({ message, history }) {
  const [, told] = NAME.exec(message.text) ?? [];
  if (told) return `Good to meet you, ${told}.`;
  if (!/my name/i.test(message.text)) return 'Hello! Tell me your name, and ask me for it whenever you like.';

  const said = await history.search('my name is');
  const [, name] = said.map(({ text }) => NAME.exec(text)).findLast(Boolean) ?? [];
  return name ? `You are ${name}.` : 'You have not told me yet.';
}
