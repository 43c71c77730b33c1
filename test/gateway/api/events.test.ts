import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { mock } from 'node:test';
import { createParser } from 'eventsource-parser';
import { EventStream } from '../../../gateway/api/event-stream.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { makeWorkspace } from '../../support/workspace.ts';

/** Opens the stream, and gives a function that reads some events and hangs up. */
async function listen({ address }, headers = {}) {
  const { body } = await fetch(`${address.url}/api/events`, {
    headers: { authorization: `Bearer ${address.token}`, ...headers },
  });
  // Once its response is collected as garbage, fetch cancels a body that nothing has begun to read.
  const texts = body.pipeThrough(new TextDecoderStream());
  return async (count) => {
    const events = [];
    const parser = createParser({
      onEvent: ({ id, data }) =>
        data.startsWith('{"type":"transcript"') || events.push({ id, ...JSON.parse(data) }),
    });
    for await (const text of texts) {
      parser.feed(text);
      if (events.length >= count) break;
    }
    return events;
  };
}

describe('the event stream', () => {
  it('resumes with exactly what was missed, and asks for a resync after a restart', async () => {
    const gateway = await serve(makeWorkspace());
    const id = await gateway.mint();
    const read = await listen(gateway);
    await gateway.say(id, 'seen');
    const [seen] = await read(1);
    await gateway.say(id, 'missed\n\ndata: forged');
    const resume = await listen(gateway, { 'last-event-id': seen.id });
    await gateway.say(id, 'live');
    assert.deepEqual(
      (await resume(2)).map(({ message }) => message.text),
      ['missed\n\ndata: forged', 'live'],
    );

    await gateway.kill();
    const [first] = await (await listen(await serve(gateway.folder), { 'last-event-id': seen.id }))(1);
    assert.equal(first.type, 'resync');
  });

  it('replays a message as it was at each event', async () => {
    const gateway = await serve(makeWorkspace());
    const read = await listen(gateway);
    const id = await gateway.mint();
    const [minted] = await read(1);
    await gateway.say(id, 'hello');
    await (
      await gateway.telegram()
    )('getUpdates');
    const missed = await (await listen(gateway, { 'last-event-id': minted.id }))(3);
    assert.deepEqual(
      missed.flatMap(({ message }) => message?.delivery ?? []),
      ['queued', 'delivered'],
    );
  });

  it('replays the last 5,000 events, and none from before an erasure', () => {
    const stream = new EventStream();
    const resumed = (id) => {
      const reader = Object.assign(new PassThrough({ encoding: 'utf8' }), { writeHead() {} });
      stream.attach(reader, String(id));
      return reader.read();
    };
    const first = Number(/id: (\d+)/.exec(resumed('nonsense'))[1]);
    for (let n = 1; n <= 5001; n++) stream.publish({ type: 'commands', bot: `b${n}` });
    assert.deepEqual(
      resumed(first + 1).match(/b\d+/g),
      Array.from({ length: 5000 }, (_, n) => `b${n + 2}`),
    );
    for (const id of [first, first + 1.5, first + 5002]) assert.match(resumed(id), /resync/);
    stream.publish({ type: 'erased' });
    assert.match(resumed(first + 5000), /resync/);
    assert.match(resumed(first + 5001), /erased/);
    stream.close();
  });

  it('never stays silent for long enough that fetch would give up on it', () => {
    mock.timers.enable({ apis: ['setInterval'] });
    onCleanup(() => mock.timers.reset());
    const reader = Object.assign(new PassThrough({ encoding: 'utf8' }), { writeHead() {} });
    new EventStream().attach(reader);
    mock.timers.tick(60_000);
    assert.match(reader.read(), /: ping/);
  });

  it('is followed by the client across the death of the gateway', async () => {
    const gateway = await serve(makeWorkspace());
    const id = await gateway.mint();
    gateway.run.child.kill('SIGKILL');
    await gateway.waitFor(({ type }) => type === 'disconnected');
    await serve(gateway.folder);
    await gateway.waitFor(({ type }) => type === 'resync');
    await gateway.say(id, 'again');
    await gateway.waitFor(({ message }) => message?.text === 'again');
  });
});
