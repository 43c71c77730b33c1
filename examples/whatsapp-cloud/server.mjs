// An ordinary Cloud API bot on plain HTTP: it knows nothing of Threadlab.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const { PORT, VERIFY_TOKEN, APP_SECRET, ACCESS_TOKEN = 'replace-with-your-token' } = process.env;

async function send(phoneNumberId, message) {
  const response = await fetch(`https://graph.facebook.com/v25.0/${phoneNumberId}/messages`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ACCESS_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify({ messaging_product: 'whatsapp', ...message }),
  });
  if (!response.ok) console.error(await response.text());
}

function answerTo({ type, text, interactive }) {
  if (interactive?.button_reply)
    return { type: 'text', text: { body: `One *${interactive.button_reply.id}*, coming up.` } };
  const buttons = ['tea', 'coffee'].map((id) => ({ type: 'reply', reply: { id, title: id } }));
  const opening = text ? `You said: ${text.body}.` : `I can only read text, and not your ${type}.`;
  const body = { text: `${opening} What will you have?` };
  return { type: 'interactive', interactive: { type: 'button', body, action: { buttons } } };
}

async function handle({ metadata, messages = [], statuses = [] }) {
  for (const { errors } of statuses) if (errors) console.error(`Not delivered: ${errors[0].title}`);
  for (const message of messages) {
    await send(metadata.phone_number_id, { status: 'read', message_id: message.id });
    await send(metadata.phone_number_id, { to: message.from, ...answerTo(message) });
  }
}

function isSigned(body, signature = '') {
  const expected = Buffer.from(`sha256=${createHmac('sha256', APP_SECRET).update(body).digest('hex')}`);
  return (
    Buffer.byteLength(signature) === expected.length && timingSafeEqual(Buffer.from(signature), expected)
  );
}

createServer(async (request, response) => {
  const query = new URL(request.url, 'http://localhost').searchParams;
  if (request.method === 'GET') {
    response
      .writeHead(query.get('hub.verify_token') === VERIFY_TOKEN ? 200 : 403)
      .end(query.get('hub.challenge') ?? '');
    return;
  }
  const body = await buffer(request);
  if (!isSigned(body, request.headers['x-hub-signature-256'])) {
    response.writeHead(401).end();
    return;
  }
  for (const { value } of JSON.parse(body).entry.flatMap(({ changes }) => changes)) await handle(value);
  response.end();
}).listen(PORT, '127.0.0.1');
