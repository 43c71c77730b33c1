const { appendFileSync } = require('node:fs');
const { reporters } = require('mocha');

/** The usual report. It also adds its counts to the file in TEST_TALLY, for CI's closing line. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    // A run that is cut off never gets to its list of failures. CI repeats the first line at its end.
    runner.on('fail', (test, error) => {
      const gist = String(error.message).replace(/\s+/g, ' ').slice(0, 800);
      console.log(`FAILED TEST ${test.fullTitle()}: ${gist}\n${String(error.stack).slice(0, 4000)}`);
    });
    runner.once('end', () => {
      const { passes, failures, pending } = this.stats;
      if (process.env.TEST_TALLY) appendFileSync(process.env.TEST_TALLY, `${passes} ${failures + pending}\n`);
    });
  }
};
