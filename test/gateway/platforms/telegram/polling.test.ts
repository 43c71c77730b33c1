import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { FileStore } from '../../../../gateway/store/file-store.ts';
import { INBOX, makeCore } from '../../../support/core.ts';
import { serve } from '../../../support/gateway.ts';
import { makeWorkspace } from '../../../support/workspace.ts';

const textsOf = ({ result }) => result.map(({ message }) => message.text);

describe('Telegram polling', () => {
  let gateway, telegram, id;
  const deliveries = async () => (await gateway.page(id)).messages.map(({ delivery }) => delivery);
  const sayAll = async (...texts) => {
    for (const text of texts) await gateway.say(id, text);
  };
  /** The first poll of a bot that is started by hand shows as a change of state. */
  const firstPollArrived = () => gateway.waitFor(({ state }) => state === 'running');

  beforeEach(async () => {
    gateway = await serve(makeWorkspace());
    [telegram, id] = [await gateway.telegram(), await gateway.mint()];
  });

  it('repeats updates until a higher offset confirms them, across a restart', async () => {
    await sayAll('a', 'b', 'c');
    const [first, second] = (await telegram('getUpdates', { limit: 2 })).result;
    assert.equal(second.update_id, first.update_id + 1);
    assert.deepEqual(await deliveries(), ['delivered', 'delivered', 'queued']);
    assert.deepEqual(textsOf(await telegram('getUpdates', { offset: first.update_id + 1000 })), [
      'a',
      'b',
      'c',
    ]);
    assert.deepEqual(textsOf(await telegram('getUpdates', { offset: second.update_id })), ['b', 'c']);

    await gateway.kill();
    gateway = await serve(gateway.folder);
    assert.deepEqual((await telegram('getUpdates', { limit: 0 })).result, [second]);
  });

  it('has stored a confirmation and a hand-out by the time that it answers', async () => {
    await sayAll('seen', 'skipped', 'taken', 'left');
    const [{ update_id }] = (await telegram('getUpdates', { limit: 1 })).result;
    assert.deepEqual(textsOf(await telegram('getUpdates', { offset: update_id + 2, limit: 1 })), ['taken']);
    await gateway.kill();
    gateway = await serve(gateway.folder);
    assert.deepEqual(await deliveries(), ['delivered', 'dropped', 'delivered', 'queued']);
    assert.deepEqual(textsOf(await telegram('getUpdates')), ['taken', 'left']);
  });

  it('ends a long poll on a message, and gives the older of two pollers 409', async () => {
    const older = telegram('getUpdates', { timeout: 50 });
    await firstPollArrived();
    const newer = telegram('getUpdates', { timeout: 50 });
    const { status, description } = await older;
    assert.equal(status, 409);
    assert.match(description, /^Conflict: terminated by other getUpdates request/);
    await sayAll('wake up');
    assert.deepEqual(textsOf(await newer), ['wake up']);
  });

  it('ends a long poll empty after its timeout', async () => {
    assert.deepEqual((await telegram('getUpdates', { timeout: 1 })).result, []);
  });

  it('does not hand a message to a poller that has hung up', async () => {
    const hangUp = new AbortController();
    const poll = telegram('getUpdates', { timeout: 50 }, { signal: hangUp.signal });
    await firstPollArrived();
    hangUp.abort();
    await assert.rejects(poll);
    await gateway.bot();
    await sayAll('anyone?');
    assert.deepEqual(await deliveries(), ['queued']);
  });

  it('shows what the bot drops unread', async () => {
    await sayAll('a', 'b');
    assert.deepEqual(textsOf(await telegram('getUpdates', { offset: -1 })), ['b']);
    await sayAll('c');
    await telegram('deleteWebhook');
    assert.equal((await telegram('getWebhookInfo')).result.pending_update_count, 2);
    await telegram('deleteWebhook', { drop_pending_updates: true });
    assert.deepEqual(textsOf(await telegram('getUpdates')), []);
    assert.deepEqual(await deliveries(), ['dropped', 'delivered', 'dropped']);
  });

  it('loses what has waited for more than a day', async () => {
    await sayAll('old');
    await gateway.call('advanceClock', { by: '23h' });
    await sayAll('recent');
    await gateway.call('advanceClock', { by: '2h' });
    assert.deepEqual(await deliveries(), ['expired', 'queued']);
    assert.deepEqual(textsOf(await telegram('getUpdates')), ['recent']);
  });

  it('waits, and spends no fault, when all that is queued has expired in real time', async () => {
    const folder = makeWorkspace();
    mkdirSync(join(folder, '.threadlab'));
    const store = new FileStore(join(folder, '.threadlab'), { warn: assert.fail });
    const core = makeCore({ store });
    core.realTime.now = Date.now() - 25 * 3_600_000;
    id = core.say(core.threads.mint(INBOX, 'ada'), 'old').threadId;
    store.close();
    gateway = await serve(folder);
    await gateway.call('addFault', { kind: 'delay', by: '10ms', method: 'deliver', count: 1 });

    const poll = (await gateway.telegram())('getUpdates', { timeout: 20 });
    await firstPollArrived();
    assert.equal((await gateway.call('listFaults', {})).faults[0]?.hits, 0);
    await sayAll('new');
    assert.deepEqual(textsOf(await poll), ['new']);
    assert.deepEqual(await deliveries(), ['expired', 'delivered']);
  });
});
