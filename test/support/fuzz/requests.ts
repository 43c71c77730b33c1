import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import * as fc from 'fast-check';
import { ROUTES } from '../../../gateway/api/routes.ts';
import { serve } from '../gateway.ts';
import { listening } from '../processes.ts';
import { makeFolder, USERS } from '../workspace.ts';
import { valueDamage } from './mutations.ts';

const WORDING = {
  text: 'hi there',
  spans: [{ type: 'bold', offset: 0, length: 2 }],
  replyTo: 1,
  user: 'ada',
};
const CONTROL_BODIES = [
  ['sendMessage', WORDING],
  ['sendMessage', { location: { latitude: 1, longitude: 2 }, fromBot: false, topicId: 1 }],
  ['sendMessage', { contact: { phone: '1', name: 'Lin' } }],
  ['sendFile', { ...WORDING, name: 'a.txt', base64: 'YQ==', kind: 'voice' }],
  ['editMessage', { text: 'again', user: 'ada' }],
  ['react', { emoji: '👍', user: 'lin' }],
  ['pressButton', { button: 'a', user: 'ada' }],
  ['vote', { options: [0], user: 'ada' }],
  ['askInline', { query: 'tea', user: 'ada' }],
  ['setMember', { member: 'lin', status: 'restricted', rights: ['send_messages'], user: 'ada' }],
  ['setAddressing', { addressing: 'lid' }],
  ['resetThread', { keepHistory: true }],
  ['redeliver', {}],
  ['mintThread', { bot: 'shop', platform: 'whatsapp', user: 'lin' }],
  [
    'createGroup',
    { bot: 'shop', platform: 'telegram', title: 'G', users: ['ada', 'lin'], kind: 'group', isForum: false },
  ],
];
const body = { text: 'x' };
const CLOUD_CONTENTS = [
  ['text', { body: '*a*' }],
  ['image', { link: 'https://a.invalid/f', caption: 'x' }],
  ['document', { id: '1', filename: 'a' }],
  ['location', { latitude: 1, longitude: 2, name: 'x' }],
  ['contacts', [{ name: { formatted_name: 'Lin' }, phones: [{ phone: '1' }] }]],
  ['reaction', { message_id: 'wamid.AA', emoji: '👍' }],
  [
    'template',
    {
      name: 'a',
      language: { code: 'en' },
      components: [{ type: 'body', parameters: [{ type: 'text', text: 'x' }] }],
    },
  ],
  [
    'interactive',
    {
      type: 'button',
      header: body,
      body,
      action: { buttons: [{ type: 'reply', reply: { id: 'a', title: 'A' } }] },
    },
  ],
  [
    'interactive',
    { type: 'list', body, action: { button: 'A', sections: [{ rows: [{ id: 'a', title: 'A' }] }] } },
  ],
];

/** Damaged requests to the control API and the Cloud API get no 500, and leave a record that reopens. */
export async function fuzzRequests(runs) {
  const platforms = ['telegram', 'whatsapp', 'whatsapp-cloud'];
  const port = await listening(createServer((_, response) => response.end()));
  const shop = {
    name: 'shop',
    platforms,
    command: 'node bot.js',
    webhook: { url: `http://127.0.0.1:${port}/` },
  };
  const gateway = await serve(makeFolder({ 'threadlab.json': { users: USERS, bots: [shop] } }));
  const group = { bot: 'shop', platform: 'telegram', title: 'G', users: ['ada', 'lin'] };
  const threads = [(await gateway.call('createGroup', group)).threadId];
  for (const platform of platforms) threads.push(await gateway.mint('ada', 'shop', platform));
  const said = [];
  for (const id of threads) said.push(await gateway.say(id, 'hi'));
  const { apiRoot, token, phoneNumberId } = (await gateway.bot())['whatsapp-cloud'];
  const { account: to } = (await gateway.page(threads.at(-1))).thread;

  const control = fc
    .tuple(fc.constantFrom(...CONTROL_BODIES), fc.constantFrom(...said))
    .map(([[operation, json], { id, threadId }]) => ({
      url: `${gateway.address.url}/api${ROUTES[operation][1].replace(':id', threadId).replace(':messageId', id)}`,
      token: gateway.address.token,
      json: 'replyTo' in json ? { ...json, replyTo: id } : json,
    }));
  const cloud = fc.constantFrom(...CLOUD_CONTENTS).map(([type, content]) => ({
    url: `${apiRoot}/v25.0/${phoneNumberId}/messages`,
    token,
    json: {
      messaging_product: 'whatsapp',
      to,
      type,
      [type]: content,
      context: { message_id: said.at(-1).platformId },
    },
  }));
  const statuses = new Set();
  const requests = fc.tuple(fc.oneof(control, cloud), fc.array(valueDamage, { minLength: 1, maxLength: 2 }));
  for (const [request, harms] of fc.sample(requests, { ...runs, unbiased: true })) {
    const text = JSON.stringify(harms.reduce((json, harm) => harm(json), request.json));
    const headers = { authorization: `Bearer ${request.token}`, 'content-type': 'application/json' };
    const response = await fetch(request.url, { method: 'POST', headers, body: text });
    const [{ status }, answer] = [response, await response.text()];
    assert.ok(
      status < 500 || status === 501,
      `${request.url} ${text}\n${answer}\n${gateway.run.stderr.slice(-1500)}`,
    );
    statuses.add(status);
  }
  assert.ok(statuses.has(200) && statuses.has(400));
  const texts = await Promise.all(threads.map((id) => gateway.texts(id)));
  await gateway.kill();
  const reopened = await serve(gateway.folder);
  assert.deepEqual(await Promise.all(threads.map((id) => reopened.texts(id))), texts);
}
