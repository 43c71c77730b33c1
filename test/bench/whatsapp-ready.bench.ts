import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { makeBaileysWorkspace } from '../support/baileys.ts';
import { serve } from '../support/gateway.ts';
import { launch, listening, printed } from '../support/processes.ts';
import { interleave, mediansOf, report } from './measure.ts';

const ROUNDS = 15;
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
  it('against its own start-up', async () => {
    const folder = makeBaileysWorkspace({}, { 'bot.mjs': BOT });
    const gateway = await serve(folder);
    const port = await listening(createServer());
    const contestants = {
      async pairing() {
        rmSync(await gateway.inCopy('auth'), { recursive: true, force: true });
        return timeReady(gateway);
      },
      login: () => timeReady(gateway),
      alone: () => timeAlone(folder, port),
    };
    const { alone, login, pairing } = mediansOf(await interleave(contestants, { rounds: ROUNDS }));
    report([
      ['alone', alone, 'ms'],
      ['login', login, 'ms'],
      ['first start, with pairing', pairing, 'ms'],
      ['login ÷ alone', login / alone, '', MAX_RATIO],
      ['first start ÷ alone', pairing / alone, '', MAX_RATIO],
    ]);
  });
});
