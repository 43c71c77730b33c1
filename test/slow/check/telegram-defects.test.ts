import { catchesDefects } from '../../support/defects.ts';

describe('threadlab check, on a grammY bot that polls', () => {
  catchesDefects('grammy', [
    ['restart', 'fail', /got a second answer to "\/start"/],
    ['offline-fresh', 'fail', /never got an answer/],
    ['offline-stale', 'warn', /an answer to each: 5 messages/],
    ['crash-mid-turn', 'warn', /neither an answer nor an apology/],
    ['reconnect', 'fail', /alive but deaf/],
    ['rate-limit', 'fail', /never got it/],
    ['rate-limit', 'fail', /Told to wait 2 s, the bot sent again after/, 'hasty'],
    ['blocked', 'fail', /blocked it before its reply, shop exited/],
    ['odd-updates', 'fail', /After a sticker, shop exited/],
    ['odd-updates', 'fail', /After an expired button.*goes down again/, 'expired-button'],
    ['odd-text', 'fail', /got nothing.*can't parse entities/],
    ['odd-text', 'fail', /a text with .* got nothing/, 'odd-text,slow-text,crash-mid-turn'],
    ['burst', 'fail', /Tester \w and Tester \w got no answer/],
    ['silence', 'fail', /saw the bot typing\. Nothing came/],
    ['isolation', 'fail', /wrote in private was shown to/],
    ['isolation', 'fail', /wrote in private was shown to/, 'one-fact'],
    ['memory', 'fail', /After a restart, "What do I like\?" got "You like something\."/],
  ]);
});

describe('threadlab check, on a grammY bot with a webhook', () => {
  catchesDefects('grammy-webhook', [['redelivery', 'fail', /delivered twice, and both were answered/]]);
});
