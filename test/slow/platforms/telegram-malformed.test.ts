import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { METHODS } from '../../../gateway/platforms/telegram/methods/index.ts';
import { serve } from '../../support/gateway.ts';
import { makeWorkspace, ROOT } from '../../support/workspace.ts';

/** Every word in quotes in the platform's source, and so every parameter, field and type that it knows. */
function vocabulary() {
  const folder = join(ROOT, 'gateway/platforms/telegram');
  const sources = readdirSync(folder, { recursive: true }).filter(
    (name) => name.endsWith('.ts') && !/formatting|wire/.test(name),
  );
  return [
    ...new Set(
      sources.flatMap(
        (name) => readFileSync(join(folder, name), 'utf8').match(/(?<=')[a-z_]{2,40}(?=')/g) ?? [],
      ),
    ),
  ];
}

describe('malformed Bot API calls', () => {
  it('never get a 500, and never leave a record that cannot be read or reopened', async () => {
    const gateway = await serve(makeWorkspace());
    const telegram = await gateway.telegram();
    const group = {
      bot: 'shop',
      platform: 'telegram',
      title: 'G',
      users: ['ada', 'lin'],
      isForum: true,
      botIsAdmin: true,
    };
    const threads = [await gateway.mint(), (await gateway.call('createGroup', group)).threadId];
    for (const id of threads) await gateway.say(id, 'hi');
    const chats = await Promise.all(threads.map(async (id) => (await gateway.page(id)).thread.account));
    const members = (await gateway.page(threads[1])).thread.group.members.map(({ account }) => account);

    const words = vocabulary().filter((word) => !['timeout', 'url', 'business_connection_id'].includes(word));
    const word = fc.constantFrom(...words);
    const leaf = fc.oneof(
      word,
      fc.constantFrom(
        null,
        true,
        '',
        -1,
        0,
        1,
        1.5,
        1e30,
        '9'.repeat(30),
        'a.invalid',
        '<b>',
        '\ud800',
        '__proto__',
      ),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        leaf,
        leaf,
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(word, tie('value'), { maxKeys: 6 }),
      ),
    }));
    // Mostly valid, so that a call gets far enough for the odd values to matter.
    const valid = {
      ...Object.fromEntries(
        ['text', 'question', 'title', 'name', 'first_name', 'phone_number', 'description'].map((name) => [
          name,
          'x',
        ]),
      ),
      ...Object.fromEntries(
        ['photo', 'video', 'document', 'audio', 'sticker'].map((name) => [name, 'https://a.invalid/f']),
      ),
      latitude: 1,
      longitude: 2,
      options: ['a'],
    };
    const call = fc.record({
      chat_id: fc.constantFrom(...chats),
      from_chat_id: fc.constantFrom(...chats),
      user_id: fc.constantFrom(...members),
      message_id: fc.integer({ min: 1, max: 12 }),
      odd: fc.dictionary(word, value, { minKeys: 2, maxKeys: 12, size: 'max' }),
    });

    const methods = [...METHODS.keys()].filter((name) => !/Webhook|leaveChat/.test(name));
    for (const [index, { odd, ...ids }] of fc
      .sample(call, { seed: 5, numRuns: methods.length * 15 })
      .entries()) {
      const [method, params] = [methods[index % methods.length], { ...valid, ...ids, ...odd }];
      const { status } = await telegram(method, params);
      assert.ok(
        status < 500 || status === 501,
        `${method} ${JSON.stringify(params)}\n${gateway.run.stderr.slice(-1500)}`,
      );
    }
    const pages = await Promise.all(threads.map((id) => gateway.page(id, { limit: 1000 })));
    assert.ok(pages.every(({ messages }) => messages.length > 12));
    await gateway.kill();
    assert.deepEqual(
      (await (await serve(gateway.folder)).page(threads[0], { limit: 1000 })).messages,
      pages[0].messages,
    );
  });
});
