import assert from 'node:assert/strict';
import { check, CHECK_TIMEOUT_MS, makeCheckedBot } from './check.ts';
import { runCli } from './processes.ts';

/** One test for each [drill, verdict, reason, defect]. The defect has the drill's name unless it is given. */
export function catchesDefects(kind, cases) {
  for (const [id, verdict, reason, defect = id] of cases) {
    it(`${id} catches the defect "${defect}", and its scenario tells that bot, under a watcher too, from the sound one`, async () => {
      const folder = await makeCheckedBot(kind, { env: { DEFECT: defect } });
      const run = await check(folder, '--only', id, '--save', 'found');
      const drill = run.drill(id);
      assert.equal(drill?.verdict, verdict, run.stderr);
      assert.match(drill.reason, reason);
      assert.equal(run.code, verdict === 'fail' ? 1 : 0, run.stderr);
      assert.ok(drill.timeline.length > 0 && drill.cause && drill.cure);

      const found = { 'found.chat.yaml': drill.scenario };
      const folders = [
        folder,
        await makeCheckedBot(kind, { env: { DEFECT: defect }, isWatched: true }, found),
        await makeCheckedBot(kind, {}, found),
      ];
      const runs = await Promise.all(folders.map((each) => runCli(each, 'test')));
      assert.deepEqual(
        runs.map(({ code }) => code),
        [1, 1, 0],
        drill.scenario + runs.map(({ stdout, stderr }) => stdout + stderr).join(''),
      );
    }).timeout(CHECK_TIMEOUT_MS);
  }
}
