import assert from 'node:assert/strict';
import { serve } from './gateway.ts';
import { fixture, makeProject } from './workspace.ts';

/** A gateway with a real grammY bot, and this many users who each have a chat with it. */
export async function gatherCrowd(size) {
  const users = Array.from({ length: size }, (_, index) => ({ key: `user${index}`, name: `User ${index}` }));
  const bots = [{ name: 'shop', platforms: ['telegram'], command: 'node bot.mjs' }];
  const gateway = await serve(
    makeProject({ 'threadlab.json': { users, bots }, 'bot.mjs': fixture('grammy-echo.mjs') }),
  );
  gateway.unfollow();
  await gateway.call('startBot', { name: 'shop' });
  const threads = [];
  for (const { key } of users) threads.push({ key, id: await gateway.mint(key), said: [] });

  return {
    /** Nobody waits for an answer before writing again. Settles once the bot has confirmed it all. */
    async write(count) {
      await Promise.all(
        threads.map(async ({ key, id, said }) => {
          while (said.length < count) said.push((await gateway.say(id, `${key} ${said.length}`)).text);
        }),
      );
      await gateway.drained();
    },
    async assertEachAnsweredOnceInOrder() {
      for (const { id, said } of threads) {
        const { messages } = await gateway.page(id);
        assert.deepEqual(
          messages.filter(({ role }) => role === 'assistant').map(({ text }) => text),
          said.map((text) => `echo: ${text}`),
        );
      }
    },
  };
}
