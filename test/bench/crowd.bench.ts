import { gatherCrowd } from '../support/crowd.ts';
import { report, timed } from './measure.ts';

describe('1,000 users who each write three times to a grammY bot, all at once', () => {
  it('are each answered once, in order', async () => {
    const crowd = await gatherCrowd(1000);
    const elapsed = await timed(() => crowd.write(3));
    await crowd.assertEachAnsweredOnceInOrder();
    report([['Until the last answer', elapsed / 1000, 's']]);
  });
});
