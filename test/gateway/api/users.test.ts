import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { EventStream } from '../../../gateway/api/event-stream.ts';
import { apiPlugin } from '../../../gateway/api/plugin.ts';
import { createServer } from '../../../gateway/api/server.ts';
import { FileStore } from '../../../gateway/store/file-store.ts';
import { INBOX, makeCore } from '../../support/core.ts';
import { serve } from '../../support/gateway.ts';
import { makeFolder, makeHandlerWorkspace, makeWorkspace, readAll } from '../../support/workspace.ts';

const onDisk = (folder) => Object.values(readAll(join(folder, '.threadlab'))).join();

describe('users and their record', () => {
  it('keeps, filters and clears a wire bot’s transcript', async () => {
    const gateway = await serve(makeWorkspace());
    const id = await gateway.mint();
    await gateway.say(id, 'question');
    await (
      await gateway.telegram()
    )('sendMessage', { chat_id: (await gateway.page(id)).thread.account, text: 'answer' });
    await gateway.say(await gateway.mint(), 'elsewhere');
    const read = async (query) => (await gateway.http('GET', `/users/ada/transcript?${query}`)).body;
    for (const [query, texts] of [
      ['', ['question', 'answer', 'elsewhere']],
      ['roles=assistant,system', ['answer']],
      ['roles=user&roles=system&limit=1', ['elsewhere']],
      [`threadId=${id}&platforms=telegram`, ['question', 'answer']],
      ['platforms=whatsapp', []],
    ]) {
      const { entries, count } = await read(query);
      assert.deepEqual([entries.map(({ text }) => text), count], [texts, 3], query);
    }
    assert.equal((await read('roles=bot')).error.code, 'invalid_request');
    assert.deepEqual((await gateway.http('DELETE', '/users/ada/transcript')).body, { deleted: 3 });
    assert.deepEqual(await read(''), { entries: [], count: 0 });
    assert.equal((await gateway.texts(id)).length, 2);
  });

  it('erases a user from every file before it answers, and no one else', async () => {
    const source = `export const identity = ({ author, platform }) => platform + ':' + author.configuredKey;
      export default async (turn) => {
        await turn.reply('got ' + turn.message.text, { media: { kind: 'document', data: Buffer.from('file of ' + turn.message.text) } });
        if (turn.message.text.endsWith('hang')) await new Promise(() => {});
      };`;
    let gateway = await serve(makeHandlerWorkspace(source), []);
    const [ada, lin] = [await gateway.mint('ada'), await gateway.mint('lin')];
    await gateway.ask(lin, 'lin-keeps');
    await gateway.ask(ada, 'ada-secret in the checkpoint');
    await gateway.kill('SIGTERM');
    gateway = await serve(gateway.folder, []);
    await gateway.ask(await gateway.mint('ada', 'shop', 'whatsapp'), 'ada-secret in the journal');
    await gateway.ask(ada, 'ada-secret hang');
    const last = await gateway.say(ada, 'ada-secret in the queue');
    await gateway.call('react', { id: ada, messageId: last.id, emoji: '👍' });
    const linBefore = [
      await gateway.page(lin),
      await gateway.call('readTranscript', { key: 'telegram:lin' }),
    ];

    await gateway.call('eraseUser', { key: 'ada' });
    assert.doesNotMatch(onDisk(gateway.folder), /ada-secret/);
    assert.match(onDisk(gateway.folder), /file of lin-keeps/);
    assert.deepEqual(
      [await gateway.page(lin), await gateway.call('readTranscript', { key: 'telegram:lin' })],
      linBefore,
    );
    assert.deepEqual(await gateway.call('checkThread', { id: ada }), { known: false });
    assert.equal(
      (await gateway.http('POST', `/threads/${ada}/messages`, { body: { text: 'x' } })).status,
      404,
    );

    await gateway.call('eraseUser', { key: 'telegram:lin' });
    assert.doesNotMatch(onDisk(gateway.folder), /lin-keeps/);
    await gateway.kill();
    gateway = await serve(gateway.folder);
    assert.ok((await gateway.say(await gateway.mint(), 'hello again')).id > last.id);
  });

  it('finishes, on the next start, an erasure that a kill cut short', () => {
    const folder = makeFolder();
    const core = makeCore({ store: new FileStore(folder, { warn: assert.fail }) });
    const thread = core.threads.mint(INBOX, 'stranger');
    core.say(thread, 'a secret');
    core.ledger.commit({ type: 'erase', threadIds: [thread.id], messageIds: [] });
    assert.equal(new FileStore(folder, { warn: assert.fail }).state.threads.size, 0);
    assert.doesNotMatch(Object.values(readAll(folder)).join(), /a secret/);
  });

  it('clears a thread on reset only when told keepHistory: false, and reuses no id', async () => {
    const gateway = await serve(makeWorkspace());
    const id = await gateway.mint();
    const old = await gateway.say(id, 'old');
    await gateway.call('resetThread', { id });
    assert.deepEqual(await gateway.texts(id), ['old']);
    await gateway.call('resetThread', { id, keepHistory: false });
    assert.deepEqual([await gateway.texts(id), (await gateway.bot()).queued], [[], 0]);
    assert.ok((await gateway.say(id, 'new')).id > old.id);
  });

  it('still lists a group once it is cleared', async () => {
    const gateway = await serve(makeWorkspace());
    const { threadId: id } = await gateway.call('createGroup', {
      bot: 'shop',
      platform: 'telegram',
      title: 'G',
      users: ['ada'],
    });
    await gateway.call('resetThread', { id, keepHistory: false });
    assert.deepEqual(
      (await gateway.call('listThreads', {})).threads.map((thread) => thread.id),
      [id],
    );
  });

  it('answers a failed check of a thread with 502, and nothing internal', async () => {
    const core = makeCore();
    core.threads.isKnown = () => assert.fail('disk /var/secret is on fire');
    const logged = [];
    const services = { core, onCrash: (error) => logged.push(error) };
    const app = createServer(assert.fail).register(apiPlugin, {
      token: 't',
      services,
      events: new EventStream(),
    });
    const { statusCode, body } = await app.inject({
      url: `/threads/${randomUUID()}`,
      headers: { authorization: 'Bearer t' },
    });
    assert.deepEqual([statusCode, logged.length], [502, 1]);
    assert.doesNotMatch(body, /secret|known/);
  });

  it('says that a transcript was cut or has expired, also after a restart', async () => {
    const bots = [{ name: 'shop', platforms: ['telegram'] }];
    let gateway = await serve(makeFolder({ 'threadlab.json': { bots, transcripts: { maxPerUser: 2 } } }));
    const id = await gateway.mint();
    async function read() {
      const { count, isCut = false, expiredAt } = await gateway.call('readTranscript', { key: 'ada' });
      return [count, isCut, expiredAt !== undefined];
    }
    for (const text of ['a', 'b']) await gateway.say(id, text);
    assert.deepEqual(await read(), [2, false, false]);
    await gateway.say(id, 'c');
    assert.deepEqual(await read(), [2, true, false]);
    await gateway.call('advanceClock', { by: '31d' });
    assert.deepEqual(await read(), [0, false, true]);
    await gateway.say(id, 'd');
    await gateway.kill('SIGTERM');
    gateway = await serve(gateway.folder);
    assert.deepEqual(await read(), [1, false, true]);
    await gateway.call('clearTranscript', { key: 'ada' });
    assert.deepEqual(await read(), [0, false, false]);
  });

  it('says so too of a transcript that was cut before that was stored', () => {
    const core = makeCore({ transcripts: { maxPerUser: 2 } });
    const thread = core.threads.mint(INBOX, 'ada');
    for (const text of ['a', 'b', 'c']) core.say(thread, text);
    delete core.state.transcripts.get('ada').isCut;
    assert.deepEqual(core.transcripts.gapsIn('ada'), { isCut: true });
  });
});
