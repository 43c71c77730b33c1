import assert from 'node:assert/strict';

export function breakThings(scene) {
  async function inject(...answers) {
    await scene.editor.run('Threadlab: Inject Fault');
    for (const answer of answers) await scene.editor.pick(answer);
    await scene.editor.status('1 fault').waitFor();
  }

  it('injects a fault, and shows it until it is used up', async () => {
    const { editor } = scene;
    await scene.chatWith('shop');
    await inject('Rate limit (429)', 'In this chat', 'Once');
    await editor.row('Refuse the next send with 429').waitFor();
    await editor.screenshot('fault');
    await editor.chat.send('too fast');
    await editor.chat.sees('Too Many Requests');
    await editor.status('1 fault').waitFor({ state: 'hidden' });
  });

  it('clears a fault from the status bar, which lets what it held through', async () => {
    const { editor } = scene;
    await inject('Held sends', 'In all chats with shop');
    await editor.chat.send('wait');
    await editor.row('1 held').waitFor();
    assert.equal(await editor.chat.bubble('echo: wait').count(), 0);
    await editor.status('1 fault').click();
    await editor.pick('Hold every send · shop · 1 held');
    await editor.chat.sees('echo: wait');
  });

  it('redelivers a message', async () => {
    const { editor, client } = scene;
    while ((await client('shop', 'listBots', {})).bots[0].queued > 0);
    await editor.run('Threadlab: Redeliver Message');
    await editor.pick('wait');
    await editor.chat.bubble('echo: wait').nth(1).waitFor();
  });

  it('blocks and unblocks the bot', async () => {
    const { editor } = scene;
    await editor.run('Threadlab: Block Bot');
    await editor.chat.sees('The user blocked the bot');
    await editor.menu(
      editor.row(/^shopblocked/),
      'Unblock Bot',
      editor.chat.root.getByText('The user unblocked the bot'),
    );
  });

  it('advances time, and keeps the offset in sight', async () => {
    const { editor } = scene;
    await editor.run('Threadlab: Advance Time');
    await editor.pick('8 hours');
    await editor.chat.sees('8 hours passed');
    await editor.status('+8h').waitFor();
  });
}
