import assert from 'node:assert/strict';
import { check, CHECK_TIMEOUT_MS, findingsOf } from '../../support/check.ts';
import { makeWorkspace } from '../../support/workspace.ts';

/** A bot with a polling loop of its own. `handle` and `onFailure` are its code for a message and for a failed poll. */
const makePoller = ({ handle = 'await reply()', onFailure = 'await sleep(300)', afterPoll = '' }) =>
  makeWorkspace(
    { command: 'node bot.mjs', probe: '/start' },
    {
      'bot.mjs': `import { setTimeout as sleep } from 'node:timers/promises';
      async function call(method, body) {
        const headers = { 'content-type': 'application/json' };
        const url = 'https://api.telegram.org/bot1:made-up/' + method;
        return (await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) })).json();
      }
      const busy = new Set();
      for (let [offset, count] = [0, 0]; ; ) {
        const { result } = await call('getUpdates', { offset, timeout: 30 }).catch(() => ({}));
        if (!result) { ${onFailure}; continue; }
        for (const { update_id, message } of result) {
          offset = update_id + 1;
          if (!message) continue;
          const reply = () => call('sendMessage', { chat_id: message.chat.id, text: 'Hello.' }).catch(() => {});
          ${handle};
        }
        ${afterPoll};
      }`,
    },
  );

describe('threadlab check, on bots that are easy to misjudge', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  it('warns of a crash in a turn that is confirmed only at the next poll', async () => {
    const run = await check(
      makePoller({ handle: 'void reply()', afterPoll: 'await sleep(300)' }),
      '--only',
      'crash-mid-turn',
    );
    assert.deepEqual(run.having('warn'), ['crash-mid-turn'], run.stderr);
  });

  it('does not pass a stale backlog in a bot that drops any backlog', async () => {
    const handle = `if (busy.has(message.chat.id)) continue;
      busy.add(message.chat.id);
      void reply().then(() => busy.delete(message.chat.id))`;
    const run = await check(makePoller({ handle }), '--only', 'offline-stale,burst');
    assert.deepEqual([run.having('skipped'), run.having('pass')], [['offline-stale'], ['burst']], run.stderr);
    assert.match(run.drill('offline-stale').reason, /its age was not the cause/);
  });

  it('warns of retries with no pause, and passes those with one', async () => {
    const [hasty, patient] = await Promise.all(
      [{ onFailure: '' }, {}].map((code) => check(makePoller(code), '--only', 'reconnect')),
    );
    assert.match(hasty.drill('reconnect').reason, /tried again \d+ times/);
    assert.deepEqual(
      [hasty.having('warn'), patient.having('pass')],
      [['reconnect'], ['reconnect']],
      patient.stderr,
    );
  });

  it('does not call a bot deaf that drops a single message', async () => {
    const run = await check(
      makePoller({ handle: 'if (++count !== 6) await reply()' }),
      '--only',
      'odd-updates,odd-text,isolation',
    );
    assert.deepEqual(
      findingsOf(run).filter(({ reason }) => /deaf/.test(reason)),
      [],
    );
    assert.ok(run.having('pass').length >= 2, run.stderr);
  });
});
