import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { join } from 'node:path';
import { parse, validate } from '@tma.js/init-data-node';
import { Api, InlineKeyboard, InlineQueryResultBuilder, Keyboard } from 'grammy';
import { WebSocket, WebSocketServer } from 'ws';
import { keepForSuite, onCleanup } from '../../../support/cleanup.ts';
import { refusal, serve } from '../../../support/gateway.ts';
import { refusalOf } from '../../../support/telegram-chat.ts';
import { makeFolder, readAll } from '../../../support/workspace.ts';

const SITE = 'https://ada.github.io/shop';
const PAGE = `<!-- é --><!DOCTYPE html><a href="${SITE}/cart">é</a><a href="${SITE}ping">`;
const article = (text) => InlineQueryResultBuilder.article('1', 'Title').text(text);

describe('Mini Apps on Telegram', () => {
  let gateway, api, token, id, userId;
  keepForSuite(async () => {
    const site = createServer(({ url }, response) => {
      const headers = {
        'content-type': 'text/html',
        'content-security-policy': "frame-ancestors 'none';img-src *",
      };
      if (url === '/old') response.writeHead(302, { location: `${SITE}/new` }).end();
      else response.writeHead(200, headers).end(`${PAGE}${url}`);
    });
    new WebSocketServer({ server: site }).on('connection', (socket) =>
      socket.on('message', (data) => socket.send(data)),
    );
    await once(site.listen(0, '127.0.0.1'), 'listening');
    onCleanup(() => void site.close());
    const telegram = { miniApp: { [`${SITE}/`]: `http://127.0.0.1:${site.address().port}` } };
    const users = [{ key: 'ada', name: 'Ada & /é/', username: 'ada_l' }];
    const bots = [{ name: 'shop', platforms: ['telegram'], telegram }];
    gateway = await serve(makeFolder({ 'threadlab.json': { users, bots } }));
    const access = (await gateway.bot()).telegram;
    [api, token] = [new Api(access.token, { apiRoot: access.apiRoot }), access.token];
  });
  beforeEach(async () => {
    id = await gateway.mint();
    await gateway.say(id, 'hi');
    userId = Number((await gateway.page(id)).thread.account);
  });
  const act = (operation, input) => gateway.call(operation, { id, ...input });
  const lastUpdate = async () => (await api.getUpdates({ offset: -1 }))[0];
  async function open(url = `${SITE}/`) {
    const sent = await api.sendMessage(userId, 'Shop', {
      reply_markup: new InlineKeyboard().webApp('Open', url),
    });
    return act('openApp', { messageId: sent.message_id });
  }

  it('signs initData with the simulator’s token, and takes one answer to its query', async () => {
    const { initData } = await open();
    validate(initData, token, { expiresIn: 60 });
    const { user, query_id: queryId } = parse(initData);
    assert.deepEqual([user.id, user.first_name, user.username], [userId, 'Ada & /é/', 'ada_l']);
    const result = { ...article('Tea'), reply_markup: new InlineKeyboard().text('More') };
    const { inline_message_id: inlineId } = await api.answerWebAppQuery(queryId, result);
    const { message } = await lastUpdate();
    assert.deepEqual([message.text, message.from.id, message.via_bot.is_bot], ['Tea', userId, true]);
    assert.equal(await api.editMessageTextInline(inlineId, 'Coffee'), true);
    assert.match(await refusalOf(api.answerWebAppQuery(queryId, result)), /query ID is invalid/);
  });

  it('takes data of up to 4,096 bytes, once, and only from a key', async () => {
    assert.match(
      (await refusal(act('sendAppData', { launchId: (await open()).id, data: 'x' }))).message,
      /ignores sendData/,
    );
    await api.sendMessage(userId, 'Form', { reply_markup: new Keyboard().webApp('Fill in', SITE) });
    const { id: launchId } = await act('openApp');
    assert.match(
      (await refusal(act('sendAppData', { launchId, data: 'é'.repeat(2049) }))).message,
      /4096 bytes/,
    );
    await act('sendAppData', { launchId, data: 'é'.repeat(2048) });
    assert.deepEqual((await lastUpdate()).message.web_app_data, {
      button_text: 'Fill in',
      data: 'é'.repeat(2048),
    });
    assert.match((await refusal(act('sendAppData', { launchId, data: 'x' }))).message, /not open/);
  });

  it('serves the local page in place of the site, with its redirects and its WebSocket', async () => {
    const { url } = await open(`${SITE}/cart?item=1#/top`);
    const { origin, hash } = new URL(url);
    assert.match(hash, /^#\/top\?tgWebAppData=/);
    const response = await fetch(url);
    assert.equal(response.headers.get('content-security-policy'), 'img-src *');
    assert.equal(
      await response.text(),
      `<!-- é --><!DOCTYPE html><script src="/threadlab-bridge.js"></script><a href="${origin}/cart">é</a><a href="${SITE}ping">/cart?item=1`,
    );
    assert.equal(
      (await fetch(`${origin}/old`, { redirect: 'manual' })).headers.get('location'),
      `${origin}/new`,
    );
    const socket = new WebSocket(origin.replace('http', 'ws'));
    await once(socket, 'open');
    socket.send('reload');
    assert.equal(String((await once(socket, 'message'))[0]), 'reload');
    socket.close();
    for (const headers of [{ host: 'other.example' }, { origin: 'http://other.example' }])
      assert.equal(
        (await once(get(origin, { headers, agent: false }), 'response'))[0].resume().statusCode,
        502,
      );
  });

  it('opens no page that is elsewhere or is the gateway, and calls no other server', async () => {
    const elsewhere = await open('https://shop.example.com');
    assert.deepEqual([elsewhere.url, /"miniApp"/.test(elsewhere.problem.fix)], [undefined, true]);
    validate(elsewhere.initData, token);
    assert.match((await open(gateway.address.url.replace('http', 'https'))).problem.message, /gateway’s own/);
    const { id: launchId } = await open();
    assert.match(
      (await refusal(act('callApp', { launchId, path: gateway.address.url }))).message,
      /not a path/,
    );
  });

  it('shares a prepared message where it is allowed, and erases it with its user', async () => {
    const save = (text, types) => api.savePreparedInlineMessage(userId, article(text), types);
    assert.equal(await refusalOf(save('x', {})), 'at least one chat type must be allowed');
    const { id: preparedId } = await save('For groups', { allow_group_chats: true });
    assert.match((await refusal(act('sharePrepared', { preparedId }))).message, /only in group chats/);
    const group = { bot: 'shop', platform: 'telegram', title: 'Club', users: ['ada'] };
    ({ threadId: id } = await gateway.call('createGroup', group));
    const { text, isViaBot } = await act('sharePrepared', { preparedId });
    assert.deepEqual([text, isViaBot], ['For groups', true]);
    const markup = { reply_markup: new InlineKeyboard().webApp('Open', SITE) };
    const chatId = (await gateway.page(id)).thread.account;
    assert.equal(await refusalOf(api.sendMessage(chatId, 'Shop', markup)), 'BUTTON_TYPE_INVALID');

    await save('Never shared', { allow_user_chats: true });
    const isOnDisk = () =>
      JSON.stringify(readAll(join(gateway.folder, '.threadlab'))).includes('Never shared');
    assert.ok(isOnDisk());
    await gateway.call('eraseUser', { key: 'ada' });
    assert.ok(!isOnDisk());
  });
});
