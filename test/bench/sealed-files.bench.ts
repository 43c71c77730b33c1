import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fixture, makeWorkspace, ROOT } from '../support/workspace.ts';
import { interleave, mediansOf, report, timed } from './measure.ts';

const TARGET_MS = 1000;

describe('a bot’s start in a fresh copy', () => {
  it('against its start in place', async () => {
    const { openLab } = createRequire(import.meta.url)(join(ROOT, 'dist/lab.cjs'));
    // An ordinary bot: 500 files of 8 kB in 50 folders, a 20 MB database, and Threadlab's own dependencies.
    const sources = Array.from({ length: 500 }, (_, index) => [
      `src/${index % 50}/${index}.js`,
      Buffer.alloc(8000),
    ]);
    const folder = makeWorkspace(
      { command: 'node bot.mjs' },
      { 'bot.mjs': fixture('grammy-echo.mjs'), 'bot.db': Buffer.alloc(20e6), ...Object.fromEntries(sources) },
    );
    async function timeStart(files) {
      let lab;
      const ms = await timed(async () => (lab = await openLab({ folder, files })));
      await lab.close();
      return ms;
    }
    const contestants = { inPlace: () => timeStart('in-place'), copied: () => timeStart('copy') };
    const { inPlace, copied } = mediansOf(await interleave(contestants, { rounds: 7 }));
    report([
      ['in place', inPlace, 'ms'],
      ['in a fresh copy', copied, 'ms'],
      ['copy ÷ in place', copied / inPlace, ''],
      ['what the copy adds', copied - inPlace, 'ms', TARGET_MS],
    ]);
  });
});
