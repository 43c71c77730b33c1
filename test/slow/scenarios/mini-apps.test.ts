import assert from 'node:assert/strict';
import { join } from 'node:path';
import { openLab } from '../../../dist/index.js';
import { exportThread } from '../../../gateway/runners/scenarios/export.ts';
import { keepForSuite, onCleanup } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { runCli } from '../../support/processes.ts';
import { BOT_TOKEN, fixture, makeWorkspace, readAll, writeFiles } from '../../support/workspace.ts';

const BOT = fixture('grammy-mini-app.mjs');
const makeShop = (files = {}) => makeWorkspace({ command: 'node bot.mjs' }, { 'bot.mjs': BOT, ...files });
const withToken = (expression) => BOT.replace(`'${BOT_TOKEN}'`, expression);
const unmet = (step, message) => assert.rejects(step, { name: 'AssertionError', message });
const signed = { json: { initData: '${initData}' } };

async function open(folder) {
  const lab = await openLab({ folder, quiet: '100ms', env: { PORT: 3000 } });
  onCleanup(lab.close);
  return lab;
}

describe('Mini Apps in a scenario', () => {
  let lab;
  keepForSuite(async () => (lab = await open(makeShop())));
  beforeEach(() => lab.newChat());

  it('gives initData that the bot accepts, for one answer', async () => {
    await lab.say('/shop');
    const { initData, url } = await lab.openApp('Open');
    assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/official#tgWebAppData=query_id/);
    const forged = { json: { initData: initData.replace('Ada', 'Eve') } };
    await unmet(lab.callApp('/api/order', forged), /Expected success from "\/api\/order", but got 401/);
    await lab.callApp('/api/order', { headers: { authorization: 'tma ${initData}' }, method: 'POST' });
    await lab.expect('Ordered: Tea for Ada');
    await lab.openApp('Catalogue');
    await lab.callApp('/api/order', { json: { initData }, status: 400, text: /query ID is invalid/ });
  });

  it('pays the invoice and shares the message that the app was given', async () => {
    await lab.openApp();
    await lab.callApp('/api/invoice', signed);
    await lab.pay();
    await lab.expect('Paid');
    await lab.share(JSON.parse((await lab.callApp('/api/share', signed)).text).id);
    await lab.expectSilence();
  });

  it('sends data only from a key', async () => {
    await lab.say('/form');
    assert.equal((await lab.openApp()).initData, '');
    await lab.sendData({ json: { teas: 2 } });
    await lab.expect({ equals: 'Fill in: {"teas":2}' });
    await unmet(lab.openApp('Nope'), /a button "Nope" that opens a Mini App .* there is none/);
  });
});

describe('the token that initData is signed with', () => {
  const holders = {
    'a real one in .env': { '.env': `SHOP_TOKEN=${BOT_TOKEN}` },
    'one in a file of settings': {
      'bot.mjs': withToken(`JSON.parse(readFileSync('config/secrets.json')).key`),
      'config/secrets.json': { key: BOT_TOKEN },
    },
    'a placeholder': { 'bot.mjs': BOT.replace(/const TOKEN = .*/, `const TOKEN = 'paste-it-here';`) },
  };
  for (const [title, files] of Object.entries(holders)) {
    it(`is the bot’s own, for ${title}`, async () => {
      const lab = await open(makeShop(files));
      await lab.openApp();
      await lab.callApp('/api/order', signed);
      await lab.expect('Ordered');
    });
  }

  it('leaves no valid hash in a log or on disk, if it may be real', async () => {
    const tell = `bot.use((ctx) => (console.log('got', ctx.msg.text), ctx.reply(ctx.msg.text)));`;
    const folder = makeShop({ 'bot.mjs': BOT.replace('new Bot(TOKEN);', `$& ${tell}`) });
    const gateway = await serve(folder);
    await gateway.call('startBot', { name: 'shop' });
    const id = await gateway.mint();
    const { initData } = await gateway.call('openApp', { id });
    assert.equal(await gateway.ask(id, initData), initData);
    await gateway.outputLine(/^got .*&hash=\*{64}$/);
    assert.ok(!JSON.stringify(readAll(join(folder, '.threadlab'))).includes(initData.slice(-64)));
  });

  it('is named as the cause where it cannot be found', async () => {
    const lab = await open(makeShop({ 'bot.mjs': withToken(`atob('${btoa(BOT_TOKEN)}')`) }));
    await lab.openApp();
    await unmet(lab.callApp('/api/order', signed), /401.*in none of its variables or files/);
  });
});

describe('exporting a Mini App’s use', () => {
  it('writes its opening and its data, in a scenario that passes', async () => {
    const folder = makeShop();
    const gateway = await serve(folder);
    await gateway.call('startBot', { name: 'shop' });
    const id = await gateway.mint();
    await gateway.ask(id, '/form');
    const launch = await gateway.call('openApp', { id });
    await gateway.replyAfter(await gateway.call('sendAppData', { id, launchId: launch.id, data: 'a: b' }));
    const text = await exportThread(gateway.call, id);
    await gateway.kill('SIGTERM');
    assert.match(text, /open app: Fill in[^]*send data/);

    const more = `  - open app: Catalogue
  - call app: /api/order
    json: {initData: "\${initData}"}
  - expect: Ordered
`;
    writeFiles(folder, { 'form.chat.yaml': `quiet: 100ms\n${text}${more}` });
    const { code, stdout } = await runCli(folder, 'test');
    assert.equal(code, 0, stdout + text);
  });
});
