// An ordinary Baileys bot: it knows nothing of Threadlab.
import {
  DisconnectReason,
  makeWASocket,
  normalizeMessageContent,
  useMultiFileAuthState,
} from '@whiskeysockets/baileys';

async function connect() {
  // Real credentials and simulated ones must live in different folders.
  const { state, saveCreds } = await useMultiFileAuthState('auth');
  const socket = makeWASocket({ auth: state });
  socket.ev.on('creds.update', saveCreds);

  socket.ev.on('connection.update', ({ connection, lastDisconnect, qr }) => {
    if (qr) console.log(`Scan this as a QR code: ${qr}`);
    const code = lastDisconnect?.error?.output?.statusCode;
    const isFinal = code === DisconnectReason.loggedOut || code === DisconnectReason.connectionReplaced;
    if (connection === 'close' && !isFinal) void connect();
  });

  // What was sent while the bot was down comes as "append". A bot that takes only "notify" loses it.
  socket.ev.on('messages.upsert', async ({ messages }) => {
    for (const received of messages) {
      const { key, messageTimestamp } = received;
      // A disappearing message comes in a wrapper, and a group's notice has no message at all.
      const message = normalizeMessageContent(received.message);
      const text = message?.conversation || message?.extendedTextMessage?.text;
      // Status updates and channels' posts are not said to the bot.
      if (key.fromMe || !text || /@(broadcast|newsletter)$/.test(key.remoteJid)) continue;
      const hoursLate = Math.floor((Date.now() / 1000 - Number(messageTimestamp)) / 3600);
      const reply = `Noted: *${text}*${hoursLate > 0 ? `, ${hoursLate} h after you wrote` : ''}.`;
      const ephemeralExpiration = message.extendedTextMessage?.contextInfo?.expiration;
      await socket.readMessages([key]);
      await socket.sendPresenceUpdate('composing', key.remoteJid);
      await socket.sendMessage(key.remoteJid, { text: reply }, { quoted: received, ephemeralExpiration });
    }
  });
}

await connect();
