import assert from 'node:assert/strict';
import { openInBrowser } from '../support/browser.ts';
import { openScene, screenshots } from './scene.ts';

async function createGroup({ page, chat }, { kind = 'Supergroup', isAdmin = false } = {}) {
  await chat.button('New group…').click();
  await page.getByLabel('Title').fill('Book club');
  await page.getByLabel('Kind').selectOption(kind);
  await page.getByLabel('The bot is an administrator').setChecked(isAdmin);
  await screenshots(page, 'new-group');
  await chat.button('Create').click();
  await page.getByRole('heading', { name: 'Book club' }).waitFor();
}

describe('groups in the chat', () => {
  it('speaks as any member, and shows what the bot is not shown', async () => {
    const scene = await openScene((bot) =>
      bot.command('who', (ctx) => ctx.reply(`You are ${ctx.from.first_name}`)),
    );
    const { api, page, chat } = scene;
    await createGroup(scene);
    assert.equal(await chat.button('New chat').count(), 0);
    await chat.send('Small talk');
    await chat.bubble('Small talk').getByText('Not shown to the bot').waitFor();
    await chat.bubble('Small talk').getByText('Ada').waitFor();

    await page.getByLabel('Speak as').selectOption('Lin');
    await page.reload();
    await page.getByRole('heading', { name: 'Book club' }).waitFor();
    const command = `/who@${(await api.getMe()).username}`;
    await chat.send(command);
    await chat.showsLines(['Ada added shop', 'Small talk', command, 'You are Lin']);
    await chat.bubble('Small talk').getByRole('button', { name: 'Actions' }).click();
    await page.getByRole('menuitem', { name: 'Reply' }).waitFor();
    assert.deepEqual(await page.getByRole('menuitem').allTextContents(), [
      'Reply',
      'Forward…',
      'Show calls',
      'Try again from here',
    ]);
    await screenshots(page, 'group');
  });

  it('sends a key of the reply keyboard so that a bot in privacy mode gets it', async () => {
    const scene = await openScene((bot) => bot.hears('Yes', (ctx) => ctx.reply('Noted')));
    const { gateway, api, chat } = scene;
    await createGroup(scene);
    const { thread } = await gateway.page(await chat.threadId());
    await api.sendMessage(thread.account, 'Coming?', { reply_markup: { keyboard: [['Yes']] } });
    await chat.button('Yes').click();
    await chat.showsLines(['Ada added shop', 'Coming?', 'Yes', 'Noted']);
  });

  it('keeps each member’s prompt and keyboard for them, whoever speaks in between', async () => {
    const scene = await openScene();
    const { gateway, api, page, chat } = scene;
    await createGroup(scene);
    const { id, account } = (await gateway.page(await chat.threadId())).thread;
    const speakAs = (name) => page.getByLabel('Speak as').selectOption(name);
    const say = async (text) => {
      await chat.send(text);
      return (await gateway.page(id)).messages.at(-1);
    };
    const forAll = await api.sendMessage(account, 'Names?', { reply_markup: { force_reply: true } });
    await chat.sees('Replying to shop');
    assert.equal((await say('I am Ada')).replyTo, forAll.message_id);
    await speakAs('Lin');
    const answer = await say('I am Lin');
    assert.equal(answer.replyTo, forAll.message_id);

    const toLin = (text, markup) =>
      api.sendMessage(account, text, {
        reply_parameters: { message_id: answer.id },
        reply_markup: { ...markup, selective: true },
      });
    const prompt = await toLin('Age?', { force_reply: true });
    await chat.sees('Replying to shop');
    await speakAs('Ada');
    assert.equal((await say('chatter')).delivery, 'withheld');
    for (let count = 0; count < 60; count++) await gateway.say(id, 'more chatter');
    await speakAs('Lin');
    await page.reload();
    await chat.sees('Replying to shop');
    assert.equal((await say('thirty')).replyTo, prompt.message_id);

    await toLin('Tea?', { keyboard: [['Yes']] });
    await chat.button('Yes').waitFor();
    await speakAs('Ada');
    await chat.button('Yes').waitFor({ state: 'detached' });
  });

  it('gives a member the same account in private, through a reload, a switch and a clearing', async () => {
    const scene = await openScene();
    const { gateway, page, chat, bench } = scene;
    await createGroup(scene);
    const { members } = (await gateway.page(await chat.threadId())).thread.group;
    await bench.openUser('Lin');
    await chat.sees('No messages yet.');
    const id = await chat.threadId();
    assert.equal((await gateway.page(id)).thread.account, members[1].account);
    await chat.send('to be cleared');
    await gateway.call('resetThread', { id, keepHistory: false });
    await chat.more('Block bot');
    await chat.sees('shop is blocked.');
    await page.reload();
    await chat.sees('shop is blocked.');
    await bench.openUser('Ada');
    await chat.showsLines(['hi']);
    await bench.openUser('Lin');
    await chat.sees('shop is blocked.');
    assert.equal(await chat.threadId(), id);
  });

  it('never opens a group in place of its creator’s own chat', async () => {
    const scene = await openScene();
    await createGroup(scene);
    const { chat, bench } = await openInBrowser(scene.gateway);
    await chat.showsLines(['hi']);
    assert.equal(await bench.rows('Ada', 'Telegram').count(), 1);
    await bench.openGroup('Book club');
    await chat.sees('Ada added shop');
  });

  it('adds, promotes and removes members and the bot, and lets a member leave', async () => {
    const scene = await openScene();
    const { gateway, page, chat } = scene;
    await createGroup(scene);
    const row = (name) => page.getByRole('listitem', { name });
    const move = (name, verb) => row(name).getByRole('button', { name: verb }).click();

    await page.getByLabel('Speak as').selectOption('Lin');
    await chat.more('Members…');
    await move('shop', 'Promote');
    await page.getByRole('dialog').getByText('lin is not an administrator.').waitFor();
    await screenshots(page, 'members');
    await move('Lin', 'Leave');
    await chat.sees('You act as Ada');
    await move('Lin', 'Add');
    await move('Lin', 'Promote');
    await row('Lin').getByText('administrator').waitFor();
    await move('shop', 'Remove');
    await chat.button('Done').click();
    await chat.showsLines(['Ada added shop', 'Lin left', 'Ada added Lin', 'Ada removed shop']);
    assert.equal((await gateway.page(await chat.threadId())).thread.group.bot.status, 'left');
  });

  it('keeps the topics of a forum apart', async () => {
    const scene = await openScene((bot) =>
      bot.hears('Dune', (ctx) =>
        ctx.reply(`in topic: ${ctx.msg.is_topic_message}`, { message_thread_id: ctx.msg.message_thread_id }),
      ),
    );
    const { gateway, api, page, chat } = scene;
    await createGroup(scene, { kind: 'Forum', isAdmin: true });
    await api.createForumTopic((await gateway.page(await chat.threadId())).thread.account, 'Novels');
    await page.getByLabel('Topic').selectOption('Novels');
    await chat.send('Dune');
    await chat.sees('in topic: true');
    await screenshots(page, 'forum');
    const { thread, messages } = await gateway.page(await chat.threadId());
    await assert.rejects(api.sendMessage(thread.account, '', { message_thread_id: messages.at(-1).topicId }));
    await page.locator('.refused').getByText('message text is empty').waitFor();
    await page.getByLabel('Topic').selectOption('General');
    await chat.sees('Ada added shop');
    assert.deepEqual([await chat.bubbles.count(), await page.locator('.refused').count()], [0, 0]);
  });

  it('says so when the group is gone, and opens nothing else', async () => {
    const scene = await openScene();
    const { page, chat } = scene;
    await createGroup(scene);
    const id = await chat.threadId();
    await page.route(`**/api/threads/${id}/messages?*`, (route) =>
      route.continue({ url: route.request().url().replace(id, crypto.randomUUID()) }),
    );
    await page.reload();
    await chat.sees('The group no longer exists.');
    assert.equal(await chat.threadId(), id);
  });
});

describe('channels, joining and upgrades in the chat', () => {
  it('upgrades a group, sends as it, and delivers a raw update', async () => {
    const scene = await openScene((bot) => {
      bot.on('message:text', (ctx) => ctx.reply(`From ${ctx.from.first_name}`));
      bot.on('chat_boost', (ctx) => ctx.reply('Thanks'));
    });
    const { gateway, page, chat } = scene;
    await createGroup(scene, { kind: 'Basic group', isAdmin: true });
    await chat.more('Upgrade to supergroup');
    await page.getByLabel('Send as').selectOption('Book club');
    await chat.send('Hush');
    await chat.showsLines(['The group became a supergroup', 'Hush', 'From Group']);

    const { thread } = await gateway.page(await chat.threadId());
    await chat.more('Raw update…');
    await page.getByLabel('as JSON').fill('{');
    await chat.button('Deliver').click();
    await page.getByText('That is not JSON').waitFor();
    await page
      .getByLabel('as JSON')
      .fill(JSON.stringify({ chat_boost: { chat: { id: Number(thread.account), type: 'supergroup' } } }));
    await screenshots(page, 'raw-update');
    await chat.button('Deliver').click();
    await chat.bubble('Thanks').waitFor();
    await screenshots(page, 'send-as');

    await page.reload();
    await chat.button('Open supergroup').waitFor();
    await screenshots(page, 'upgraded');
    await chat.button('Open supergroup').click();
    await chat.bubble('Thanks').waitFor();
  });

  it('makes a channel, in which a user asks to join and is let in', async () => {
    const scene = await openScene();
    const { gateway, api, page, chat } = scene;
    await createGroup(scene, { kind: 'Channel', isAdmin: true });
    const { thread } = await gateway.page(await chat.threadId());
    await api.createChatInviteLink(thread.account, { name: 'Ask first', creates_join_request: true });
    await chat.more('Members…');
    const lin = page.getByRole('listitem', { name: 'Lin' });
    await lin.getByRole('button', { name: 'Remove' }).click();
    await page.getByLabel('Join by').selectOption('Ask first');
    await lin.getByRole('button', { name: 'Join' }).click();
    await lin.getByText('has asked to join').waitFor();
    await screenshots(page, 'join-request');
    await lin.getByRole('button', { name: 'Approve' }).click();
    await lin.getByText('member', { exact: true }).waitFor();
  });
});
