// A Baileys bot that passes every drill. See docs/library.md.
import { DisconnectReason, makeWASocket, useMultiFileAuthState } from '@whiskeysockets/baileys';
import { connectBaileys } from 'threadlab/baileys';
import { createContinuity } from 'threadlab/core';
import handler from '../durable-handler.mjs';

const continuity = await createContinuity({ handler });
const { state, saveCreds } = await useMultiFileAuthState('auth');

function connect() {
  const socket = makeWASocket({ auth: state });
  connectBaileys(socket, continuity);
  socket.ev.on('creds.update', saveCreds);
  socket.ev.on('connection.update', ({ connection, lastDisconnect, qr }) => {
    if (qr) console.log(`Scan this as a QR code: ${qr}`);
    if (connection !== 'close') return;
    const code = lastDisconnect?.error?.output?.statusCode;
    if (code === DisconnectReason.loggedOut || code === DisconnectReason.connectionReplaced) void stop(1);
    else setTimeout(connect, code === DisconnectReason.restartRequired ? 0 : 1000);
  });
}

// The socket stays open meanwhile, so that running turns can still answer.
async function stop(exitCode) {
  await continuity.close();
  process.exit(exitCode);
}

for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop(0));
connect();
