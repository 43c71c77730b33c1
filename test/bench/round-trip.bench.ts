import assert from 'node:assert/strict';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { bareServer, makeHistory, roundTripper, telegramTestApi, threadlab } from './contestants.ts';
import { interleave, mediansOf, report, timed } from './measure.ts';

const TRIPS_PER_TURN = 25;
/** V8 takes some thousands of round trips to optimise a server, so the first ones are shown apart. */
const COLD = { warmUps: 0, rounds: 80 };
const WARM = { warmUps: 0, rounds: 60 };

async function postWithHttp(url, body, headers) {
  const call = request(url, { method: 'POST', headers: { 'content-type': 'application/json', ...headers } });
  const [response] = await once(call.end(JSON.stringify(body)), 'response');
  assert.equal(response.statusCode, 200);
  return json(response);
}

async function race(contestants, post) {
  const turns = Object.entries(contestants).map(([name, contestant]) => {
    const trip = roundTripper(contestant, post);
    const turn = async () => {
      const times = [];
      while (times.length < TRIPS_PER_TURN) times.push(await timed(trip));
      return times;
    };
    return [name, turn];
  });
  const run = async (phase) => mediansOf(await interleave(Object.fromEntries(turns), phase));
  return { cold: await run(COLD), ...(await run(WARM)) };
}

describe('a round trip: the user sends, the bot polls, the bot replies', () => {
  // The lighter the client, the more of the time is the server's.
  for (const [client, post] of [['fetch'], ['node:http', postWithHttp]]) {
    it(`beside other servers, called with ${client}`, async () => {
      const { bare, rival, ours, cold } = await race(
        { bare: await bareServer(), rival: await telegramTestApi(), ours: await threadlab() },
        post,
      );
      report([
        ['A bare node:http server', bare, 'ms'],
        ['telegram-test-api', rival, 'ms'],
        ['Threadlab', ours, 'ms'],
        ['telegram-test-api / bare', rival / bare, '×'],
        ['Threadlab / bare', ours / bare, '×'],
        ['Threadlab / telegram-test-api', ours / rival, '×', 1],
        ['Threadlab / bare, while both warm up', cold.ours / cold.bare, '×'],
        ['Threadlab / telegram-test-api, while both warm up', cold.ours / cold.rival, '×'],
      ]);
    });
  }

  it('as the record grows', async () => {
    const { small, large } = await race({
      small: await threadlab(makeHistory(10_000)),
      large: await threadlab(makeHistory(100_000)),
    });
    report([
      ['With 10,000 messages', small, 'ms'],
      ['With 100,000 messages', large, 'ms'],
      ['100,000 / 10,000', large / small, '×', 1.25],
    ]);
  });

  it('at its slowest, from 100,000 messages until a checkpoint has been written', async () => {
    const history = makeHistory(100_000, { isKilled: true });
    const checkpointedAt = () => statSync(join(history.folder, '.threadlab/db.json')).mtimeMs;
    const before = checkpointedAt();
    const trip = roundTripper(await threadlab(history));
    const times = [];
    while (checkpointedAt() === before) times.push(await timed(trip));
    const [longest, second] = times.toSorted((a, b) => b - a);
    report([
      ['Round trips', times.length, ''],
      ['The longest', longest, 'ms'],
      ['The next longest', second, 'ms'],
    ]);
  });
});
