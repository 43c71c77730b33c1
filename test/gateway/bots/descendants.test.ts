import assert from 'node:assert/strict';
import { findFamily, parseProcesses } from '../../../gateway/bots/descendants.ts';

const row = (pid, parent, startedAt) => ({ pid, parent, startedAt });
const pidsOf = (...args) => findFamily(...args).map(({ pid }) => pid);

describe('a bot’s processes on Windows', () => {
  it('are read from what PowerShell prints', () => {
    const [{ pid, parent, startedAt }, ...rest] = parseProcesses(
      'WARNING: 1 2 3\r\n8 4 133485408000000000\r\n',
    );
    assert.deepEqual([pid, parent, Math.round(startedAt), rest], [8, 4, Date.UTC(2024, 0, 1), []]);
  });

  it('leave out a program whose dead parent had the id of one of them', () => {
    const all = [
      row(8, 4, 100),
      row(12, 8, 110),
      row(16, 12, 120),
      row(20, 8, 50),
      row(24, 12, 105),
      row(28, 20, 130),
    ];
    assert.deepEqual(pidsOf(all, { pid: 8, startedAt: 99 }, []), [8, 12, 16]);
  });

  it('take in the orphans of the first one, and not the next holder of its id or that one’s children', () => {
    const all = [row(12, 8, 110), row(16, 12, 300), row(8, 4, 210), row(20, 8, 220), row(24, 8, 50)];
    assert.deepEqual(pidsOf(all, { pid: 8, startedAt: 99, endedAt: 200 }, []), [12, 16]);
  });

  it('keep one that was found earlier only while it is the same process', () => {
    const known = [row(12, 8, 110), row(16, 12, 120)];
    const all = [row(12, 4, 250), row(20, 12, 260), row(16, 12, 120)];
    assert.deepEqual(pidsOf(all, { pid: 8, startedAt: 99, endedAt: 200 }, known), [16]);
  });
});
