import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseConfig } from '../../../gateway/config/load.ts';
import { proposeConfig, renderConfig } from '../../../gateway/config/propose.ts';
import { runCli } from '../../support/processes.ts';
import { makeFolder } from '../../support/workspace.ts';

const proposedBot = async (files) =>
  parseConfig(renderConfig(await proposeConfig(makeFolder(files)))).bots[0];

describe('proposing a config', () => {
  it('finds the command in package.json or beside it', async () => {
    for (const [files, command] of [
      [{ 'package.json': { scripts: { dev: 'x', start: 'y' } } }, 'npm start'],
      [{ 'package.json': '\uFEFF{"scripts": {"dev": "x"}}\r\n', 'pnpm-lock.yaml': '' }, 'pnpm run dev'],
      [{ 'package.json': { main: 'my bot.js' }, 'my bot.js': '' }, 'node "my bot.js"'],
      [{ 'package.json': { main: 'a;b.js' }, 'a;b.js': '', 'src/bot.ts': '' }, 'npx tsx src/bot.ts'],
      [{ 'notes.txt': '' }, undefined],
    ]) {
      assert.equal((await proposedBot(files)).command, command);
    }
  });

  it('recognises the platforms', async () => {
    for (const [files, platforms] of [
      [{ 'package.json': { dependencies: { grammy: '1', baileys: '7' } } }, ['telegram', 'whatsapp']],
      [{ 'package.json': { dependencies: { '@chat-adapter/whatsapp': '4' } } }, ['whatsapp-cloud']],
      [{ 'server.js': 'fetch("https://graph.facebook.com/v25.0/1/messages")' }, ['whatsapp-cloud']],
    ]) {
      assert.deepEqual((await proposedBot(files)).platforms, platforms);
    }
  });

  it('makes a valid name of any package name', async () => {
    assert.equal((await proposedBot({ 'package.json': { name: '@acme/shop"bot' } })).name, 'shop-bot');
    assert.equal((await proposedBot({ 'package.json': { name: 'cafe\u0301' } })).name, 'café');
    assert.equal((await proposedBot({ 'package.json': { name: '---' } })).name, 'bot');
  });

  it('is written by `threadlab init`, which never overwrites', async () => {
    const folder = makeFolder({ 'package.json': { name: 'shop', scripts: { start: 'node .' } } });
    assert.equal((await runCli(folder, 'init')).code, 0);
    assert.equal(parseConfig(readFileSync(join(folder, 'threadlab.json'), 'utf8')).bots[0].name, 'shop');
    const again = await runCli(folder, 'init');
    assert.equal(again.code, 2);
    assert.match(again.stderr, /already exists/);
  });
});
