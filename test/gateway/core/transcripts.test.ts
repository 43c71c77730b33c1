import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import * as fc from 'fast-check';
import { onCleanup } from '../../support/cleanup.ts';
import { INBOX, makeCore } from '../../support/core.ts';

const DAY = 24 * 3_600_000;
const PLATFORMS = ['telegram', 'whatsapp'];
const ROLES = ['user', 'assistant', 'system'];

/** Ids are random, and only Threadlab's entries name their bot. */
const comparable = (entry) => ({ ...entry, id: /^[\da-f-]{36}$/.test(entry.id), bot: undefined });

describe('transcripts', () => {
  it('do not age when time is repeated for a bot, nor do other bots’ queues', async () => {
    const core = makeCore();
    const inboxes = [INBOX, { ...INBOX, bot: 'other' }];
    for (const inbox of inboxes) core.say(core.threads.mint(inbox, 'lin'), 'hi');
    const left = () => [
      core.transcripts.count({ userKey: 'lin' }),
      ...inboxes.map((inbox) => (core.deliveries.expire(inbox), core.deliveries.size(inbox))),
    ];
    await core.clock.repeatFor(INBOX.bot, async () => core.clock.advance(40 * DAY));
    assert.deepEqual(left(), [2, 0, 1]);
    core.clock.advance(40 * DAY);
    assert.deepEqual(left(), [0, 0, 0]);
  });

  it('behave as the Chat SDK’s do, over any sequence of calls', async () => {
    const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
    const step = fc.record({
      call: fc.constantFrom('append', 'append', 'append', 'append', 'list', 'delete', 'wait'),
      userKey: fc.constantFrom('ada', 'lin'),
      thread: fc.nat(2),
      role: fc.constantFrom(...ROLES),
      platformMessageId: optional(fc.constant('7')),
      formatted: optional(fc.constant({ type: 'root', children: [] })),
      filter: fc.record({
        platforms: optional(fc.subarray(PLATFORMS)),
        roles: optional(fc.subarray(ROLES)),
        limit: optional(fc.nat(4)),
      }),
    });
    const policy = fc.record({
      maxPerUser: fc.integer({ min: 1, max: 8 }),
      retention: fc.constant(2 * DAY),
      storeFormatted: fc.boolean(),
    });
    let core;
    const now = mock.method(Date, 'now', () => core?.clock.now() ?? 0);
    onCleanup(() => now.mock.restore());

    const property = fc.asyncProperty(
      policy,
      fc.array(step, { maxLength: 40, size: 'max' }),
      async (transcripts, steps) => {
        core = makeCore({ transcripts });
        const threads = [0, 1, 0].map((index) =>
          core.threads.mint({ bot: 'shop', platform: PLATFORMS[index] }, 'ada'),
        );
        const state = createMemoryState();
        await state.connect();
        const theirs = new Chat({
          userName: 'shop',
          adapters: {},
          state,
          transcripts,
          identity: () => null,
          logger: 'silent',
        }).transcripts;
        const ours = core.transcripts;

        for (const [index, { call, userKey, thread: which, filter, ...fields }] of steps.entries()) {
          const thread = threads[which];
          if (call === 'wait') core.clock.advance(DAY);
          if (call === 'delete') assert.deepEqual(ours.delete({ userKey }), await theirs.delete({ userKey }));
          if (call === 'append') {
            const draft = { ...fields, text: `text ${index}` };
            const expected = await theirs.append(
              { id: thread.id, adapter: { name: thread.platform } },
              draft,
              { userKey },
            );
            assert.deepEqual(comparable(ours.append(thread, { ...draft, userKey })), comparable(expected));
          }
          const query = {
            userKey,
            ...(call === 'list' && { ...filter, threadId: which ? thread.id : undefined }),
          };
          assert.deepEqual(ours.list(query).map(comparable), (await theirs.list(query)).map(comparable));
          assert.equal(ours.count({ userKey }), await theirs.count({ userKey }));
        }
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 100 });
  });

  it('no longer say that they were cut once they have been deleted and begun again', () => {
    const core = makeCore({ transcripts: { maxPerUser: 2 } });
    const thread = core.threads.mint(INBOX, 'ada');
    for (const text of ['one', 'two', 'three']) core.say(thread, text);
    assert.equal(core.transcripts.gapsIn('ada').isCut, true);
    core.transcripts.delete({ userKey: 'ada', bot: 'shop' });
    core.say(thread, 'four');
    assert.equal(core.transcripts.gapsIn('ada').isCut, undefined);
  });

  it('by default keep 200 entries, list 50, and last 30 days from the last append', () => {
    const core = makeCore();
    const thread = core.threads.mint(INBOX, 'ada');
    const ada = { userKey: 'ada' };
    for (let n = 1; n <= 205; n++) core.say(thread, `m${n}`);
    assert.deepEqual([core.transcripts.count(ada), core.transcripts.list(ada)[0].text], [200, 'm156']);
    core.clock.advance(29 * DAY);
    core.answer(thread, 'renewed');
    core.clock.advance(30 * DAY - 1);
    assert.equal(core.transcripts.count(ada), 200);
    core.clock.advance(1);
    assert.equal(core.transcripts.count(ada), 0);
    assert.equal(core.state.history(thread.id).length, 206);
  });
});
