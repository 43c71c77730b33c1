// `threadlab/baileys`
import type { IncomingMessage } from 'node:http';
import type { WAMessage, WASocket } from '@whiskeysockets/baileys';
import { LRUCache } from 'lru-cache';
import { messageOf, refuse } from '../core/errors.ts';
import { inletOf } from './connectors/inlet.ts';
import { ownIds, timers, whatsappChannel } from './connectors/whatsapp-channel.ts';
import { timerOf, toArrival, type Baileys } from './connectors/whatsapp-messages.ts';
import { storeBeforeReceipt } from './connectors/whatsapp-receipts.ts';
import type { Continuity } from './continuity/api.ts';

/** What `makeWASocket` returns. It is not Baileys' own type, since the package goes by two names. */
export interface BaileysSocket {
  ev: object;
  ws: object;
  signalRepository: object;
}

const OTHER_NAME: string = 'baileys';
let library: Promise<Baileys> | undefined;

/**
 * Gives private messages to the handler, and records what the account sends. Call it on each new socket, in
 * the same tick as `makeWASocket`. Your own listeners still get every event.
 */
export function connectBaileys(given: BaileysSocket, continuity: Continuity): void {
  const inlet = inletOf(continuity);
  const socket = given as WASocket;
  if (!socket?.signalRepository?.lidMapping)
    refuse('connectBaileys needs a socket of Baileys 7.', 'Pass it what makeWASocket returns.');
  if (socket.ws.isOpen) {
    refuse(
      'The socket is already open, so it may have acknowledged messages that nothing stored.',
      'Call connectBaileys right after makeWASocket.',
    );
  }
  const baileys = (library ??= import('@whiskeysockets/baileys').catch(() => import(OTHER_NAME)));
  const taken = new LRUCache<string, true>({ max: 10_000 });
  let connection = 'connecting';

  async function take(message: WAMessage, own: 'sent' | 'echo'): Promise<void> {
    const { id, remoteJid, fromMe } = message.key;
    if (taken.has(`${remoteJid}/${id}`) || (fromMe && ownIds.has(id ?? ''))) return;
    try {
      const timer = timerOf(await baileys, message);
      if (timer !== undefined) timers.set((await baileys).jidNormalizedUser(remoteJid ?? undefined), timer);
      const arrival = await toArrival({ baileys: await baileys, socket }, message, own);
      if (!arrival) return;
      inlet.hold(arrival);
      taken.set(`${remoteJid}/${id}`, true);
    } catch (error) {
      inlet.log(`WhatsApp message ${id} could not be read: ${messageOf(error)}`);
    }
  }

  // A message of the account's own that had to be decrypted was written on another device.
  storeBeforeReceipt(socket, {
    library: baileys,
    inlet,
    take: (message) => take(message, 'echo'),
    isClosed: () => connection === 'close',
  });
  // For what is never decrypted here: the bot's own sends, and what the phone passes on. `append` counts as
  // `notify` does, since the core judges a message by its age.
  socket.ev.on('messages.upsert', async ({ messages }) => {
    for (const message of messages) await take(message, 'sent');
  });

  // Baileys does not notice an HTTP error in place of the upgrade, and would never report the socket closed.
  socket.ws.on('unexpected-response', (_, { statusCode }: IncomingMessage) =>
    socket.end(new Error(`WhatsApp answered ${statusCode} in place of a socket`)),
  );

  const channel = whatsappChannel(socket, baileys, () => connection === 'open');
  socket.ev.on('connection.update', (update) => {
    connection = update.connection ?? connection;
    if (update.connection === 'open') inlet.attach(channel);
  });
}
