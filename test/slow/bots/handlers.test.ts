import assert from 'node:assert/strict';
import { NOTICES } from '../../../gateway/core/turns/commands.ts';
import { refusal, serve } from '../../support/gateway.ts';
import { gone } from '../../support/processes.ts';
import { makeHandlerWorkspace, writeFiles } from '../../support/workspace.ts';

const SHOP = { name: 'shop' };
const BOT = `
  import type { Turn } from 'threadlab';
  export default async function (turn: Turn) {
    const { text } = turn.message;
    if (text === 'bug') (turn as any).missing.call();
    if (text === 'busy' && turn.attempt === 1) throw new Error('wrapped', { cause: { status: 529 } });
    if (text === 'exit') { console.log('last words'); process.exit(9); }
    if (text === 'ky' && turn.attempt === 1) throw Object.assign(new Error(), { response: new Response('', { status: 503 }) });
    if (text === 'nothing') throw undefined;
    if (text === 'stray') { process.send('ready'); Promise.reject(new Error('analytics is down')); }
    if (text === 'long') await turn.reply('working').then(() => new Promise((resolve) => turn.attempt === 2 && setTimeout(resolve, 300)));
    if (text === 'spin') { console.log('spinning'); for (;;); }
    if (text === 'slow') await turn.reply('working').then(() => new Promise((resolve) => setTimeout(resolve, 300)));
    if (text === 'wait') {
      turn.signal.onabort = () => { turn.reply('late'); console.log('aborted'); };
      await turn.reply('waiting');
      if (turn.attempt === 1) await new Promise(() => {});
    }
    if (text.startsWith('like ')) {
      await turn.react('👍', Number(text.slice(5)));
      return void await turn.reply('', { replyTo: Number(text.slice(5)), media: { kind: 'photo', data: Buffer.from('png') } });
    }
    await turn.reply(text + ': attempt ' + turn.attempt);
  }`;

async function started(source = BOT, bot = {}, files = {}) {
  const gateway = await serve(makeHandlerWorkspace(source, bot, files));
  await gateway.call('startBot', SHOP);
  return { gateway, id: await gateway.mint() };
}

describe('handler bots', () => {
  it('retry across the process boundary, and log a bug at its own line', async () => {
    const { gateway, id } = await started();
    assert.equal(await gateway.ask(id, 'busy'), 'busy: attempt 2');
    assert.equal(await gateway.ask(id, 'ky'), 'ky: attempt 2');
    assert.equal(await gateway.ask(id, 'nothing'), NOTICES.failure);
    assert.equal(await gateway.ask(id, 'stray'), 'stray: attempt 1');
    await gateway.outputLine(/nothing awaits failed.*analytics is down/);
    assert.equal(await gateway.ask(id, 'bug'), NOTICES.failure);
    await gateway.outputLine(/at .*bot\.ts:5:/);
    assert.equal((await gateway.bot()).telegram, undefined);
  });

  it('are stopped through the API, and survive a reply that comes too late', async () => {
    const { gateway, id } = await started();
    const { pid } = await gateway.bot();
    await gateway.ask(id, 'wait');
    assert.deepEqual(await gateway.call('stopTurn', { id }), { stopped: true });
    await gateway.outputLine(/^aborted/);
    await gateway.ask(id, 'next');
    assert.deepEqual(await gateway.texts(id), ['wait', 'waiting', 'next', 'next: attempt 1']);
    assert.equal((await gateway.bot()).pid, pid);
  });

  it('take up a turn after the gateway is killed, and still hit old ids', async () => {
    const { gateway, id } = await started();
    const { pid } = await gateway.bot();
    const asked = await gateway.say(id, 'wait');
    await gateway.replyAfter(asked);
    await gateway.kill();
    await gone(pid);

    const next = await serve(gateway.folder);
    await next.call('startBot', SHOP);
    await next.ask(id, `like ${asked.id}`);
    const { message: photo } = await next.waitFor(({ message }) => message?.media);
    const { messages } = await next.page(id);
    assert.deepEqual(
      messages.filter(({ turnOf }) => turnOf === asked.id).map(({ text }) => text),
      ['waiting', 'wait: attempt 2'],
    );
    assert.deepEqual([messages[0].reactions, photo.replyTo], [[{ emoji: '👍' }], asked.id]);
    assert.equal(atob((await next.call('readFile', { id: photo.media.file.id })).base64), 'png');
  });

  it('finish the running turn before a graceful restart', async () => {
    const { gateway, id } = await started();
    await gateway.ask(id, 'slow');
    await gateway.call('restartBot', SHOP);
    assert.deepEqual(await gateway.texts(id), ['slow', 'working', 'slow: attempt 1']);
  });

  it('come back from a message that kills their process, and apologise for it', async () => {
    const { gateway, id } = await started();
    const bystander = await gateway.say(await gateway.mint('lin'), 'long');
    await gateway.replyAfter(bystander);
    assert.equal(await gateway.ask(id, 'exit'), NOTICES.failure);
    await gateway.replyAfter(bystander, 'long: attempt 2');
    assert.ok((await gateway.call('getBotOutput', SHOP)).lines.includes('last words'));
    assert.equal(await gateway.ask(id, 'next'), 'next: attempt 1');
  });

  it('are killed and restarted when a turn blocks their process', async () => {
    const { gateway, id } = await started();
    const asked = await gateway.say(id, 'spin');
    await gateway.outputLine(/^spinning/);
    await gateway.call('advanceClock', { by: '1m' });
    assert.equal((await gateway.replyAfter(asked)).text, NOTICES.failure);
    assert.match(await gateway.ask(id, 'next'), /^next: attempt/);
  });

  for (const [kind, handler, words, importing, exporting] of [
    [
      'TypeScript',
      './bot.ts',
      'lib/words.ts',
      "import { word } from './lib/words'; export default",
      'export const word: string =',
    ],
    [
      'ESM',
      './bot.mjs',
      'words.mjs',
      "import { word } from './words.mjs'; export default",
      'export const word =',
    ],
    [
      'CommonJS',
      './bot.cjs',
      'words.cjs',
      "const { word } = require('./words.cjs'); module.exports =",
      'exports.word =',
    ],
  ]) {
    it(`reload when a file that they import is saved, in ${kind}`, async () => {
      const { gateway, id } = await started(
        `${importing} (turn) => turn.reply(word);`,
        { handler },
        { [words]: `${exporting} 'old';` },
      );
      assert.equal(await gateway.ask(id, 'hi'), 'old');
      writeFiles(gateway.folder, { [words]: `${exporting} 'newer';` });
      await gateway.waitFor(({ marker }) => marker?.kind === 'bot-restarted');
      assert.equal(await gateway.ask(id, 'hi'), 'newer');
    });
  }

  it('report a module that does not load, and start once it is fixed', async () => {
    const gateway = await serve(makeHandlerWorkspace('export const handler = () => {};'));
    const { output, fix } = await refusal(gateway.call('startBot', SHOP));
    assert.match(`${output} ${fix}`, /no default export.*starts again when you save/);
    const id = await gateway.mint();
    const asked = await gateway.say(id, 'hi');
    writeFiles(gateway.folder, {
      'bot.ts': "export const identity = () => 'vip'; export default (turn) => turn.reply(turn.userKey);",
    });
    assert.equal((await gateway.replyAfter(asked)).text, 'vip');
  });

  for (const [trouble, source, before, after] of [
    [
      'exits while loading',
      'process.exit(1);',
      {},
      { 'bot.ts': "export default (turn) => turn.reply('up');" },
    ],
    [
      'imports a missing file',
      "export { default } from './later';",
      {},
      { 'later.ts': "export default (turn) => turn.reply('up');" },
    ],
    [
      'imports malformed JSON',
      "import words from './words.json'; export default (turn) => turn.reply(words.up);",
      { 'words.json': '{' },
      { 'words.json': { up: 'up' } },
    ],
  ]) {
    it(`start once a module that ${trouble} is fixed`, async () => {
      const gateway = await serve(makeHandlerWorkspace(source, {}, before));
      await refusal(gateway.call('startBot', SHOP));
      writeFiles(gateway.folder, after);
      assert.equal(await gateway.ask(await gateway.mint(), 'hi'), 'up');
    });
  }

  it('take their policy from the config, and keep a backlog that Telegram would have lost', async () => {
    const source = 'export default (turn) => turn.reply(turn.context.map(({ text }) => text).join());';
    const { gateway, id } = await started(source, {
      threadHistory: { maxMessages: 3 },
      freshnessWindow: '1h',
      allow: ['ada'],
    });
    await gateway.call('stopBot', SHOP);
    for (const text of ['a', 'b', 'c']) await gateway.say(id, text);
    await gateway.call('advanceClock', { by: '2d' });
    const [outsider, fresh] = [
      await gateway.say(await gateway.mint('lin'), 'hi'),
      await gateway.say(id, 'd'),
    ];
    await gateway.call('advanceClock', { by: '59m' });
    await gateway.call('startBot', SHOP);
    assert.equal((await gateway.replyAfter(fresh)).text, 'b,c,d');
    await gateway.waitFor(({ message }) => message?.id === outsider.id && message.turn === 'ignored');
  });

  it('send a notice again after a cut or a 502, and only once', async () => {
    const { gateway, id } = await started();
    const expected = [];
    for (const [fault, text, notice] of [
      [{ kind: 'cut' }, 'bug', NOTICES.failure],
      [{ kind: 'refuse', status: 502 }, 'bug', NOTICES.failure],
      [{ kind: 'lose-response' }, '/reset', NOTICES.reset],
      [{ kind: 'cut' }, '/help', NOTICES.help],
    ]) {
      await gateway.call('addFault', { bot: 'shop', method: 'reply', count: 1, ...fault });
      await gateway.ask(id, text);
      await gateway.drained();
      expected.push(text, notice);
    }
    assert.deepEqual(await gateway.texts(id), expected);
  });
});
