import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { installCopy } from '../../support/library-bots.ts';
import { listening, runNode } from '../../support/processes.ts';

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
});
