import assert from 'node:assert/strict';
import { InlineKeyboard, InputFile } from 'grammy';
import { serve } from '../support/gateway.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { audit } from './audit.ts';
import { ADA, openPanel } from './panel.ts';
import { makePicture, screenshots, startBot } from './scene.ts';

describe('the chat as a panel', () => {
  let gateway, id, hi;
  beforeEach(async () => {
    gateway = await serve(makeWorkspace());
    id = await gateway.mint();
    hi = await gateway.say(id, 'hi');
  });
  const open = () => openPanel(gateway, ({ threadId = id }) => ({ type: 'open', target: ADA, threadId }));

  it('asks the extension for a message’s calls, and to save a scenario', async () => {
    const { chat, asked } = await open();
    await chat.act(chat.bubble('hi'), 'Show calls');
    await chat.more('Save as scenario…');
    assert.deepEqual(await asked(({ type }) => type === 'inspect'), {
      type: 'inspect',
      threadId: id,
      messageId: hi.id,
    });
    assert.equal((await asked(({ type }) => type === 'saveScenario')).threadId, id);
  });

  it('changes thread to reveal a message, and keeps that thread and the draft through a reload', async () => {
    const other = await gateway.mint();
    const found = await gateway.say(other, 'elsewhere');
    const { page, chat, post } = await open();
    await chat.showsLines(['hi']);
    await post({ type: 'reveal', threadId: other, messageId: found.id });
    await page.locator('.found').getByText('elsewhere').waitFor();
    await chat.composer.fill('half a thought');
    await page.reload();
    await chat.showsLines(['elsewhere']);
    assert.equal(await chat.composer.inputValue(), 'half a thought');
  });

  it('reveals a message in its topic', async () => {
    const { api } = await startBot(gateway, () => {});
    const group = {
      bot: 'shop',
      platform: 'telegram',
      title: 'Club',
      users: ['ada'],
      isForum: true,
      botIsAdmin: true,
    };
    const { threadId } = await gateway.call('createGroup', group);
    const topic = await api.createForumTopic((await gateway.page(threadId)).thread.account, 'Books');
    const found = await gateway.call('sendMessage', {
      id: threadId,
      text: 'Emma',
      topicId: topic.message_thread_id,
    });
    const { page } = await openPanel(gateway, () => [
      { type: 'open', target: { ...ADA, groupId: threadId } },
      { type: 'reveal', threadId, messageId: found.id },
    ]);
    await page.locator('.found').getByText('Emma').waitFor();
    assert.equal(await page.getByLabel('Topic').inputValue(), String(topic.message_thread_id));
  });

  it('shows a recording of several threads, which calls nothing and offers nothing to press', async () => {
    const { api } = await startBot(gateway, () => {});
    const { account } = (await gateway.page(id)).thread;
    await api.sendMessage(account, 'Try /help', { reply_markup: new InlineKeyboard().text('Buy') });
    await api.sendPhoto(account, new InputFile(makePicture()));
    await api.sendPoll(account, 'Tea?', ['Yes', 'No']);
    const other = await gateway.mint('lin');
    await gateway.call('advanceClock', { by: '8h' });
    await gateway.say(other, 'Anyone?');
    const threads = [
      { label: 'Ada', ...(await gateway.page(id)) },
      { label: 'Lin', ...(await gateway.page(other)) },
    ];
    const given = {
      title: 'A message was lost',
      note: 'Lin got no answer.',
      platform: 'telegram',
      threads,
    };
    let openings = 0;
    const { page, chat, received } = await openPanel(gateway, ({ recording }) => ({
      type: 'recording',
      recording: openings++ ? recording : given,
    }));
    await page.getByRole('heading', { name: given.title }).waitFor();
    await page.reload();

    await chat.showsLines(['hi', 'Try /help', '8 hours passed', '8 hours passed', 'Anyone?']);
    await page.getByRole('note').getByText(given.note).waitFor();
    await page.getByRole('region', { name: 'Lin' }).getByText('Anyone?').waitFor();
    await chat.sees('Buy');
    assert.equal(await page.locator('button, textarea, input').count(), 0);
    assert.deepEqual(received, [{ type: 'ready' }, { type: 'ready' }]);
    await audit(page, 'a recording');
    await screenshots(page, 'recording');
  });
});
