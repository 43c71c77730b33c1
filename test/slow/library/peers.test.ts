import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { installCopy } from '../../support/library.ts';
import { listening, runNode } from '../../support/processes.ts';
import { ROOT } from '../../support/workspace.ts';

describe('the library with its peers', () => {
  it('works with Baileys under its other name, and closes a socket that met an HTTP error', async () => {
    const port = await listening(createServer((_, response) => response.writeHead(502).end()));
    const main = `
      import { makeWASocket, useMultiFileAuthState } from 'baileys';
      import { connectBaileys } from 'threadlab/baileys';
      import { createContinuity, memoryStore } from 'threadlab/core';
      const continuity = await createContinuity({ handler() {}, store: memoryStore() });
      const { state: auth } = await useMultiFileAuthState('auth');
      const socket = makeWASocket({ auth, waWebSocketUrl: 'ws://127.0.0.1:${port}' });
      connectBaileys(socket, continuity);
      const key = { id: 'A', remoteJid: '15550100001@s.whatsapp.net' };
      continuity.inlet.hold = ({ text }) => console.log('HELD', text);
      socket.ev.emit('messages.upsert', { type: 'append', messages: [{ key, message: { conversation: 'hi' } }] });
      socket.ev.on('connection.update', ({ lastDisconnect }) => console.log(lastDisconnect?.error.message));`;
    const cwd = installCopy({ 'main.mjs': main }, { baileys: '@whiskeysockets/baileys' });
    const { stdout, stderr } = await runNode(['main.mjs'], { cwd });
    assert.match(stdout, /^HELD hi$/m, stderr);
    assert.match(stdout, /^WhatsApp answered 502/m, stderr);
  });

  it('compiles every example on its page, against the real clients’ types', async () => {
    const page = readFileSync(join(ROOT, 'docs/library.md'), 'utf8');
    const blocks = Array.from(page.matchAll(/```ts\n(.*?)```/gs), ([, code], index) => [
      `${index}.mts`,
      code,
    ]);
    assert.ok(blocks.length >= 4);
    const compilerOptions = {
      strict: true,
      noEmit: true,
      skipLibCheck: true,
      module: 'nodenext',
      types: ['node'],
    };
    const names = ['grammy', '@whiskeysockets', 'redis', 'ioredis', 'pg', '@types', '@chat-adapter'];
    const cwd = installCopy(
      {
        'tsconfig.json': { compilerOptions },
        'handler.mts': `export default (async () => {}) as import('threadlab/core').Handler;`,
        'ioredis.mts': `import { Redis } from 'ioredis'; import { redisStore } from 'threadlab/redis'; redisStore(new Redis());`,
        ...Object.fromEntries(blocks),
      },
      Object.fromEntries(names.map((name) => [name, name])),
    );
    const { code, stdout } = await runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd });
    assert.equal(code, 0, stdout);
  });
});
