import assert from 'node:assert/strict';
import { assertProven, check, CHECK_TIMEOUT_MS, findingsOf } from '../../support/check.ts';
import { fixture, makeProject } from '../../support/workspace.ts';

const makePlanner = (DEFECT = '', files = {}) =>
  makeProject({
    'threadlab.json': {
      bots: [{ name: 'shop', platforms: ['telegram'], command: 'node bot.mjs', env: { DEFECT } }],
    },
    'bot.mjs': fixture('check/planner.mjs'),
    'brain.mjs': fixture('check/brain.mjs'),
    ...files,
  });

describe('threadlab check, on what users do over time and together', function () {
  this.timeout(CHECK_TIMEOUT_MS);

  const CASES = {
    'lists-all,whole-command,no-edits,old-group': [
      ['fail', 'group', /became a supergroup, and then "\/shout", a message for the group was lost/],
      ['warn', 'heavy-use', /^After \d\d entries by one user, and "\/notes".*too long/],
      ['warn', 'group', /ignored "\/\w+@shop_bot"/],
      ['warn', 'shapes', /^After an edit of "\/\w+".*TypeError/],
    ],
    'old-subscriber': [['warn', 'group', /timers kept writing to the old group/]],
    'one-choice': [['fail', 'two-users', /chose "\w+" and another user "(\w+)".* "The \1 is yours\."/]],
    'stops-at-blocked,forgets-subscribers': [
      ['fail', 'time', /a user who had blocked it, and .* then got nothing/],
      ['warn', 'time', /was restarted, and .* later got "Your digest\."/],
    ],
  };
  const only = (cases) => ['--only', [...new Set(cases.map(([, id]) => id))].join(), '--budget', '3m'];

  it('finds nothing in the sound bot', async () => {
    const run = await check(makePlanner(), ...only(Object.values(CASES).flat()));
    assert.deepEqual(
      run.having('pass').toSorted(),
      ['group', 'heavy-use', 'shapes', 'time', 'two-users'],
      run.stderr,
    );
  });

  for (const [defects, cases] of Object.entries(CASES))
    it(`finds ${defects}, with scenarios that the sound bot passes`, async () => {
      const folder = makePlanner(defects);
      const run = await check(folder, ...only(cases));
      assert.equal(findingsOf(run).length, cases.length, run.stderr);
      for (const [verdict, id, reason] of cases)
        assert.ok(
          findingsOf(run).some(
            (each) => each.verdict === verdict && each.id === id && reason.test(each.reason),
          ),
          `${reason}\n${run.stderr}`,
        );
      await assertProven(run, folder, (files) => makePlanner('', files));
    });
});
