import assert from 'node:assert/strict';
import { backdated } from '../../../../gateway/runners/check/dating.ts';

const chatsFrom = (start) => [
  {
    thread: { createdAt: start },
    messages: [{ id: 7, timestamp: start, editedAt: start + 1, acts: [{ timestamp: start + 2 }] }],
    markers: [],
  },
  { thread: {}, messages: [], markers: [{ timestamp: start + 500, durationMs: 500, afterMessageId: 7 }] },
];

describe('the dates of a finding', () => {
  it('end now if the drill moved the clock on, and keep their distances', () => {
    assert.deepEqual(backdated(chatsFrom(9000), 2000), chatsFrom(1500));
  });

  it('stay as they are if they lie in the past', () => {
    assert.deepEqual(backdated(chatsFrom(1000), 2000), chatsFrom(1000));
  });
});
