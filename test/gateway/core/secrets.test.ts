import assert from 'node:assert/strict';
import { maskForLog, nameSecrets } from '../../../gateway/core/secrets.ts';
import { INBOX, makeCore } from '../../support/core.ts';
import { BOT_TOKEN } from '../../support/workspace.ts';

const META_TOKEN = `EAA${'notARealSecret'.repeat(8)}`;

describe('tokens', () => {
  it('are masked in logs, as HTTP clients print them', () => {
    for (const line of [
      `token=${META_TOKEN}`,
      "Authorization: 'Bearer notARealSecret-of-any-shape'",
      `/bot${BOT_TOKEN}/getMe`,
    ]) {
      assert.doesNotMatch(maskForLog(line), /notARealSecret/);
    }
  });

  it('are left out of a saved scenario, though no variable holds them', () => {
    assert.equal(
      nameSecrets('401 for Bearer notARealSecret-of-any-shape at /me?access_token=notARealSecret-either'),
      '401 for Bearer ${secret} at /me?access_token=${secret}',
    );
  });

  it('are masked in the record, where ids and encoded data that only resemble them are not', () => {
    const core = makeCore();
    const thread = core.threads.mint(INBOX, 'ada');
    core.answer(thread, `failed with\n${META_TOKEN} and ${BOT_TOKEN}`);
    assert.doesNotMatch(JSON.stringify(core.state.snapshot()), /notARealSecret/);
    for (const text of [
      `data:AAAA${META_TOKEN}`,
      `1767139200:${'a1'.repeat(20)}`,
      'Bearer of-good-news-and-tidings',
    ]) {
      assert.equal(core.say(thread, text).text, text);
    }
  });
});
