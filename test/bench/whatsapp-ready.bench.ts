import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { makeBaileysWorkspace } from '../support/baileys.ts';
import { serve } from '../support/gateway.ts';
import { launch, listening, printed } from '../support/processes.ts';

const ROUNDS = 9;
const MAX_RATIO = 1.5;

const BOT = `import { makeWASocket, useMultiFileAuthState } from '@whiskeysockets/baileys';
let saving;
async function connect() {
  const { state, saveCreds } = await useMultiFileAuthState('auth');
  const socket = makeWASocket({ auth: state, waWebSocketUrl: process.argv[2] ?? 'ws://127.0.0.1' });
  console.log('MADE');
  socket.ev.on('creds.update', () => (saving = saveCreds()));
  process.once('SIGTERM', () => Promise.resolve(saving).then(() => process.exit()));
  socket.ev.on('connection.update', ({ connection }) => {
    if (connection === 'open') console.log('OPEN');
    if (connection === 'close') void connect();
  });
}
await connect();`;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Without Threadlab: from the spawn until it has made its socket, which dials a silent server on loopback. */
async function timeAlone(folder, port) {
  const start = performance.now();
  const run = launch(process.execPath, ['bot.mjs', `ws://127.0.0.1:${port}`], { cwd: folder });
  await printed(run, /MADE/);
  const elapsed = performance.now() - start;
  run.child.kill('SIGKILL');
  await run.ended;
  return elapsed;
}

/** From the request to start it until Baileys reports the connection open. */
async function timeReady(gateway) {
  gateway.events.length = 0;
  const start = performance.now();
  await gateway.call('startBot', { name: 'shop' });
  await gateway.outputLine(/^OPEN$/);
  const elapsed = performance.now() - start;
  await gateway.call('stopBot', { name: 'shop' });
  return elapsed;
}

describe('a Baileys bot’s time until it is ready', () => {
  it(`is at most ${MAX_RATIO} times its own start-up`, async () => {
    const folder = makeBaileysWorkspace({}, { 'bot.mjs': BOT });
    const gateway = await serve(folder);
    const port = await listening(createServer());
    const times = { alone: [], pairing: [], login: [] };
    // Interleaved, so that a change in the machine's load weighs on all three.
    for (let round = 0; round < ROUNDS; round++) {
      rmSync(join(folder, 'auth'), { recursive: true, force: true });
      times.pairing.push(await timeReady(gateway));
      times.login.push(await timeReady(gateway));
      times.alone.push(await timeAlone(folder, port));
    }

    const ratioOf = (name) => median(times[name]) / median(times.alone);
    const rowOf = (name) => [
      name,
      { ms: Math.round(median(times[name])), ratio: Number(ratioOf(name).toFixed(2)) },
    ];
    console.table(Object.fromEntries(Object.keys(times).map(rowOf)));
    assert.ok(Math.max(ratioOf('login'), ratioOf('pairing')) <= MAX_RATIO);
  });
});
