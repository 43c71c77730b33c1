import { gatherCrowd } from '../../support/crowd.ts';

describe('1,000 users who write to a grammY bot at once', () => {
  it('are each answered once, in order', async () => {
    const crowd = await gatherCrowd(1000);
    await crowd.write(2);
    await crowd.assertEachAnsweredOnceInOrder();
  });
});
