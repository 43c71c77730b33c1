import assert from 'node:assert/strict';
import { join } from 'node:path';
import { CORPUS } from '../fixtures/corpus/index.ts';
import { SECOND_CORPUS } from '../fixtures/corpus/second/index.ts';
import { checkBot, isPython, playSteps } from '../support/corpus.ts';
import { PYTHON } from '../support/python.ts';
import { ROOT } from '../support/workspace.ts';

const FOLDER = join(ROOT, 'test/fixtures/corpus');
const testFor = (bot) => (isPython(bot) && !PYTHON ? it.skip : it);

function testSteps(bots) {
  for (const bot of bots)
    testFor(bot)(`fail on ${bot.file}, and pass on its twin`, async () => {
      const [broken, twin] = await Promise.all([playSteps(FOLDER, bot, false), playSteps(FOLDER, bot, true)]);
      assert.equal(twin.outcome, 'passed', twin.output);
      assert.equal(broken.outcome, 'failed', broken.output);
      assert.ok(broken.stepsLeft <= 2, `It failed before it came to its fault:\n${broken.output}`);
    });
}

function testCheck(bots) {
  const score = { tried: 0, found: 0, failedTwins: 0 };
  after(() =>
    console.log(`Found ${score.found} of ${score.tried} faults. Twins with a failure: ${score.failedTwins}.`),
  );

  for (const bot of bots)
    testFor(bot)(
      `finds the fault of ${bot.file} (${bot.report}), and fails nothing in its twin`,
      async () => {
        score.tried++;
        const broken = await checkBot(FOLDER, bot, false);
        const twin = await checkBot(FOLDER, bot, true);
        const shared = new Set(twin.findings.map(({ fingerprint }) => fingerprint));
        const isFound = broken.findings.some(({ fingerprint }) => fingerprint && !shared.has(fingerprint));
        const falseAlarms = twin.findings.filter(({ verdict }) => verdict === 'fail');
        // A twin that was not judged has no findings, so any of the bot's would count.
        assert.notEqual(twin.code, 2, `The twin was not judged:\n${twin.output}`);
        if (isFound) score.found++;
        if (falseAlarms.length > 0) score.failedTwins++;
        assert.deepEqual(
          falseAlarms.map(({ id, reason }) => `${id}: ${reason}`),
          [],
        );
        assert.ok(isFound, `Not found: ${bot.fault}\n${broken.output}`);
      },
    );
}

describe('the steps of the corpus', () => testSteps(CORPUS));
describe('the check on the corpus', () => testCheck(CORPUS));
describe('the steps of the second corpus', () => testSteps(SECOND_CORPUS));
describe('the check on the second corpus', () => testCheck(SECOND_CORPUS));
