import assert from 'node:assert/strict';

export function inspect(scene) {
  const calls = () => scene.editor.page.getByRole('tree', { name: 'Traffic' }).getByRole('treeitem');
  const call = (text) => calls().filter({ hasText: text });
  const heading = () => scene.editor.page.locator('.pane-header').filter({ hasText: 'Traffic' });
  const pressInTitle = (name) => scene.editor.press(heading(), name);

  /** The whole of the document with the focus, of which the page holds only the lines in sight. */
  async function shownJson(title) {
    const { page, tab } = scene.editor;
    await tab(title).waitFor();
    await scene.editor.line('{').first().click();
    await page.keyboard.press('ControlOrMeta+A');
    await page.keyboard.press('ControlOrMeta+C');
    return JSON.parse(await scene.editor.readClipboard());
  }

  it('lists calls with their status and duration, by errors and by thread', async () => {
    const { editor } = scene;
    await call(/^sendMessage200 · \d+m?s · shop/)
      .first()
      .waitFor();
    await pressInTitle('Show Only Failed Calls');
    await call(/^sendMessage200/)
      .first()
      .waitFor({ state: 'detached' });
    assert.match(
      (await calls().allTextContents()).join('\n'),
      /^sendMessage429 · \d+ms · fault · Too Many[^\n]*$/,
    );
    await editor.click(call('429'), editor.tab(/^sendMessage/));
    const refused = await shownJson(/^sendMessage \d+\.json/);
    assert.deepEqual([refused.request.text, refused.response.error_code], ['echo: too fast', 429]);
    await editor.page.keyboard.type('x');
    await editor.page.getByText('Cannot edit in read-only editor').first().waitFor();
    await editor.screenshot('traffic');
    await editor.press(call('429'), 'Show in Chat', editor.chat.root.locator('.found').getByText('too fast'));
    await editor.screenshot('refused-in-chat');
    await pressInTitle('Show Successful Calls Too');

    await editor.menu(
      editor.row(/^shop.*echo: on the right/),
      'Show Traffic of a Chat',
      heading().getByText('Lin · shop'),
    );
    await call('429').waitFor({ state: 'detached' });
    await calls().nth(2).waitFor({ state: 'detached' });
    assert.deepEqual(await calls().locator('.label-name').allTextContents(), ['sendMessage', 'getUpdates']);
    await editor.press(call('sendMessage'), 'Show in Chat', editor.tab('Lin · shop'));
    await editor.chat.root.locator('.found').getByText('echo: on the right').waitFor();
    await pressInTitle('Show Traffic of All Chats');
  });

  it('leads from a handler’s reply to the context that it was given, and its attempts', async () => {
    const { editor } = scene;
    await scene.chatWith('desk');
    for (const text of ['hello', 'stumble']) {
      await editor.chat.send(text);
      await editor.chat.sees(`noted: ${text}`);
    }
    await editor.notification('desk exited with code 1').waitFor();
    await editor.run('Notifications: Clear All Notifications');
    await editor.chat.act(editor.chat.bubble('noted: stumble'), 'Show calls');
    const turns = (await shownJson(/^message \d+\.json/)).calls.filter(({ method }) => method === 'turn');
    await editor.screenshot('turn');
    assert.deepEqual(
      turns.map(({ request }) => request.attempt),
      [1, 2],
    );
    assert.deepEqual(
      turns.map(({ state }) => state),
      ['lost', 'done'],
    );
    assert.deepEqual(
      turns[1].request.context.slice(0, 2).map(({ text }) => text),
      ['hello', 'noted: hello'],
    );
  });
}
