import assert from 'node:assert/strict';
import { setImmediate as settle } from 'node:timers/promises';
import * as fc from 'fast-check';
import { FloodMeter } from '../../../gateway/network/faults/flood.ts';
import { MAX_CALLS, MAX_LOG_BYTES } from '../../../gateway/network/traffic/log.ts';
import { Network } from '../../../gateway/network/network.ts';
import { FLOOD_LIMITS as TELEGRAM } from '../../../gateway/platforms/telegram/telegram.ts';
import { FLOOD_LIMITS as CLOUD } from '../../../gateway/platforms/whatsapp-cloud/methods.ts';
import { INBOX, makeCore } from '../../support/core.ts';

const SEND = { ...INBOX, direction: 'from-bot', method: 'sendMessage', isSend: true };
const makeNetwork = () => new Network(makeCore(), { canKill: () => false });

const bot = fc.constantFrom('shop', 'other');
const scope = fc.record({ bot, count: fc.integer({ min: 1, max: 3 }) }, { requiredKeys: [] });
const effect = fc.constantFrom(
  { kind: 'hold' },
  { kind: 'cut' },
  { kind: 'lose-response' },
  { kind: 'refuse', status: 500 },
);
const step = fc.oneof(
  fc.record({ add: fc.tuple(scope, effect) }),
  { weight: 3, arbitrary: fc.record({ callAs: bot }) },
  fc.record({ clear: fc.nat(3), held: fc.constantFrom('release', 'drop') }),
);

describe('the network', () => {
  it('ends every call once, and keeps each fault within its scope and count', async () => {
    const property = fc.asyncProperty(fc.array(step, { maxLength: 25 }), async (steps) => {
      const network = makeNetwork();
      const [ended, applied, added, running] = [[], new Set(), new Map(), []];
      network.calls.subscribe((call) => call.state !== 'held' && ended.push(call));
      async function run(flow) {
        const ruling = await flow.admit();
        if (ruling === 'go') applied.add(flow.call.id);
        if (ruling !== 'lost') flow.finish({ status: ruling.status ?? 200 });
      }
      for (const { add, callAs, clear, held } of steps) {
        if (add) added.set(added.size + 1, network.inject(Object.assign({}, ...add)));
        else if (callAs) running.push(run(network.open({ ...SEND, bot: callAs })));
        else {
          const chosen = network.faults.list()[clear];
          network.faults.clear(({ id }) => id === chosen?.id, held);
        }
        await settle();
        const faults = network.faults.list();
        const heldCalls = network.log.list({ limit: 100 }).filter(({ state }) => state === 'held');
        assert.equal(
          faults.reduce((sum, fault) => sum + fault.held, 0),
          heldCalls.length,
        );
        for (const { hits, count = Infinity, held: holds } of faults)
          assert.ok(hits < count || (hits === count && holds > 0));
      }
      network.close();
      await Promise.all(running);
      assert.deepEqual(
        [ended.length, new Set(ended.map(({ id }) => id)).size],
        [running.length, running.length],
      );
      for (const call of ended) {
        assert.equal(applied.has(call.id), call.status === 200);
        assert.equal(added.get(call.faultId)?.bot ?? call.bot, call.bot);
      }
    });
    await fc.assert(property, { seed: 429, numRuns: 150 });
  });

  it('keeps the newest calls, within a count and a size', () => {
    const network = makeNetwork();
    const all = () => network.log.list({ limit: Infinity });
    for (let index = 0; index < MAX_CALLS + 10; index++) network.open(SEND).end({ status: 200 });
    assert.deepEqual([all().length, all()[0].id], [MAX_CALLS, 11]);
    for (const id of [10, MAX_CALLS + 11]) assert.throws(() => network.log.read(id), /There is no call/);
    const request = Array(10_000).fill('x'.repeat(8000));
    for (let index = 0; index < 40; index++) network.open({ ...SEND, request }).end({ status: 200 });
    assert.ok(network.log.bytes <= MAX_LOG_BYTES && all().length < 40);
    assert.equal(network.log.read(all().at(-1).id).request.at(-1), '[the rest is left out]');
    assert.equal(all()[0].id + all().length, MAX_CALLS + 51);
    for (let index = 0; index < MAX_CALLS; index++) network.open(SEND).end({ status: 200 });
    assert.deepEqual([all().length, network.log.bytes], [MAX_CALLS, 0]);
  });

  it('accepts a flooding sender exactly when it said that it would', () => {
    const threads = [
      { ...INBOX, account: '1' },
      { ...INBOX, account: '-1', group: {} },
      { bot: 'shop', platform: 'whatsapp-cloud', account: '2' },
    ];
    const limitsOf = ({ platform }) => (platform === 'telegram' ? TELEGRAM : CLOUD);
    const sends = fc.array(fc.tuple(fc.constantFrom(...threads), fc.nat(400)), {
      minLength: 80,
      maxLength: 300,
    });
    const property = fc.property(sends, (plan) => {
      const meter = new FloodMeter();
      let now = 0;
      for (const [thread, gapMs] of plan) {
        const { retryAfter } = meter.admit(limitsOf(thread), thread, (now += gapMs)) ?? {};
        if (!retryAfter) continue;
        assert.ok(meter.admit(limitsOf(thread), thread, now + (retryAfter - 1) * 1000));
        assert.equal(meter.admit(limitsOf(thread), thread, (now += retryAfter * 1000)), undefined);
      }
    });
    fc.assert(property, { seed: 30, numRuns: 50 });
    const burstOf = (thread) => {
      const meter = new FloodMeter();
      return Array.from({ length: 100 }).findIndex(() => meter.admit(limitsOf(thread), thread, 0));
    };
    assert.deepEqual(threads.map(burstOf), [3, 3, 45]);
  });
});
