import { catchesDefects } from '../../support/defects.ts';

describe('threadlab check, on a Baileys bot', () => {
  catchesDefects('baileys', [
    ['offline-fresh', 'fail', /never got an answer/],
    ['crash-mid-turn', 'warn', /neither an answer nor an apology/],
    ['reconnect', 'fail', /alive but deaf/],
    ['burst', 'fail', /got no answer/],
    ['self-echo', 'fail', /never stopped/],
    ['identity', 'fail', /changed to its LID.*You like something/],
  ]);
});

describe('threadlab check, on a Cloud API bot', () => {
  catchesDefects('cloud', [
    ['redelivery', 'fail', /both were answered/],
    ['redelivery', 'fail', /came again while the bot was at work/, 'late-note'],
    ['rate-limit', 'fail', /never got it/],
    ['silence', 'fail', /saw that the bot had read it\. Its reply was refused/, 'rate-limit,read-only'],
    ['odd-updates', 'fail', /After a status webhook, shop exited.*goes down again/],
    ['burst', 'fail', /got no answer/],
    ['burst', 'fail', /got no answer/, 'first-message'],
    ['self-echo', 'fail', /never stopped/],
    ['identity', 'fail', /changed to its business-scoped id/],
  ]);
});

describe('threadlab check, on a handler', () => {
  catchesDefects('handler', [['memory', 'fail', /You like something/]]);
});
