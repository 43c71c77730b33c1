import { generateKeyPairSync } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { keepForSuite } from './cleanup.ts';
import { serve } from './gateway.ts';
import { listening } from './processes.ts';
import { makeFolder, USERS } from './workspace.ts';

export const makeFlowKeys = () =>
  generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });

/**
 * Lets a suite play a Cloud API bot called shop, which has these settings. The bot called other has none. Each test
 * starts in a new chat, `id`, whose first webhook is `hi`.
 */
export function cloudStage(settings = {}, files = {}) {
  const [received, arrivals] = [[], new EventEmitter()];
  let access;

  /** The first webhook, not yet taken, that has such a message or status. */
  async function webhook(test) {
    for (;;) {
      const index = received.findIndex(({ item }) => test(item));
      if (index >= 0) return received.splice(index, 1)[0];
      await once(arrivals, 'webhook');
    }
  }
  async function graph(path, body, token = access.token) {
    const isJson = body && !(body instanceof FormData);
    const response = await fetch(path.startsWith('http') ? path : `${access.apiRoot}/v25.0/${path}`, {
      headers: { authorization: `Bearer ${token}`, ...(isJson && { 'content-type': 'application/json' }) },
      ...(body && { method: 'POST', body: isJson ? JSON.stringify(body) : body }),
    });
    return path.startsWith('http') ? response : { status: response.status, ...(await response.json()) };
  }
  const send = (message) =>
    graph(`${access.phoneNumberId}/messages`, {
      messaging_product: 'whatsapp',
      to: stage.hi.item.from,
      ...message,
    });
  function upload(bytes, type, typeField) {
    const form = new FormData();
    form.append('messaging_product', 'whatsapp');
    if (typeField) form.append('type', typeField);
    form.append('file', new Blob([bytes], { type }), 'file');
    return graph(`${access.phoneNumberId}/media`, form);
  }
  const newest = async () => (await stage.gateway.page(stage.id)).messages.at(-1);
  const stage = { received, webhook, graph, send, upload, newest };

  keepForSuite(async () => {
    const server = createServer(async (request, response) => {
      const raw = await readText(request);
      if (request.url === '/flow') return stage.onFlow(JSON.parse(raw), response);
      const { value } = JSON.parse(raw).entry[0].changes[0];
      const [item] = value.messages ?? value.statuses;
      response.writeHead(stage.statusFor(item)).end();
      received.push({ raw, value, item, headers: request.headers });
      arrivals.emit('webhook');
    });
    const hook = { url: `http://127.0.0.1:${await listening(server)}`, appSecret: 'secret' };
    const bot = { platforms: ['whatsapp-cloud'], webhook: hook };
    const bots = [
      { name: 'shop', ...bot, ...settings },
      { name: 'other', ...bot },
    ];
    const users = [...USERS, { key: 'vip', phone: '+1 555 010 0001' }];
    stage.gateway = await serve(makeFolder({ 'threadlab.json': { users, bots }, ...files }));
    access = (await stage.gateway.bot())['whatsapp-cloud'];
  });
  beforeEach(async () => {
    stage.statusFor = () => 200;
    stage.id = await stage.gateway.mint('ada', 'shop', 'whatsapp-cloud');
    const { platformId } = await stage.gateway.say(stage.id, 'hé 😀');
    stage.hi = await webhook((item) => item.id === platformId);
  });
  return stage;
}

/** A message that offers a flow. */
export const flowMessage = (parameters) => ({
  type: 'interactive',
  interactive: {
    type: 'flow',
    body: { text: 'Book a table' },
    action: {
      name: 'flow',
      parameters: { flow_message_version: '3', flow_cta: 'Book', flow_token: 'T', ...parameters },
    },
  },
});
