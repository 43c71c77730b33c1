import assert from 'node:assert/strict';
import { runCli } from '../../support/processes.ts';
import { makePng, makeWorkspace } from '../../support/workspace.ts';

const BOT = `
import { Bot } from 'grammy';
const bot = new Bot('BOT_TOKEN_HERE');
bot.on('business_connection', (ctx) =>
  ctx.api.sendMessage(ctx.businessConnection.user_chat_id, \`connected: \${ctx.businessConnection.is_enabled}\`));
bot.on('business_message:text', (ctx) =>
  ctx.replyWithChecklist({ title: 'Order', tasks: [{ id: 1, text: 'Pay' }], others_can_mark_tasks_as_done: true }));
bot.on('business_message:checklist_tasks_done', (ctx) => ctx.reply('paid'));
bot.on('chat_boost', (ctx) => ctx.reply('boosted'));
bot.on('stopped_message_generation', (ctx) => ctx.api.sendMessage(ctx.update.stopped_message_generation.chat.id, 'stopped'));
bot.command('think', (ctx) => ctx.api.sendMessageDraft(ctx.chatId, 1, 'Hm', { can_stop: true }));
bot.command('me', async (ctx) => ctx.reply(\`photos: \${(await ctx.getUserProfilePhotos()).total_count}\`));
bot.command('secret', (ctx) => ctx.reply('psst', { ephemeral_message_parameters: { receiver_user_id: ctx.from.id } }));
bot.command('invite', (ctx) => ctx.reply(\`Share https://t.me/\${ctx.me.username}?start=ref_7.\`));
bot.command('start', (ctx) => ctx.reply(\`\${ctx.from.first_name} came by <\${ctx.match}>\`));
bot.on(':forward_origin', (ctx) => ctx.reply(\`forward of \${ctx.msg.forward_origin.sender_user.first_name}\`));
bot.on(':media', (ctx) => ctx.reply(\`\${ctx.msg.media_group_id ? 'part' : 'single'} \${ctx.msg.caption}\`));
bot.on(':dice', (ctx) => ctx.reply(\`threw \${ctx.msg.dice.emoji}\`));
bot.on(':poll', (ctx) => ctx.reply(\`asked \${ctx.msg.poll.options.map(({ text }) => text)}\`));
bot.on('::bold', (ctx) => ctx.reply(\`bold \${ctx.entities('bold')[0].text}\`));
bot.start();
`;

const SCENARIO = `
- say: /invite
- expect: Share
- open link: { as: lin }
- expect: Lin came by <ref_7>
- say: a **big** cat
  formatted: true
- expect: bold big
- forward: big cat
- expect: forward of Ada
- say: psst
  forwardedFrom: lin
- expect: forward of Lin
- say: Trip
  album: [cat.png, { photo: cat.png, text: Sea }]
- expect: part Trip
- expect: part Sea
- dice: 🎯
- expect: threw 🎯
- poll: { question: Tea?, options: [yes, no] }
- expect: asked yes,no
- profile: { photo: cat.png }
- say: /me
- expect: 'photos: 1'
- say: /think
- stop draft
- expect: stopped
- connect business: { rights: [reply] }
- expect: 'connected: true'
- business chat: Shop
- say: One tea
  in: Shop
- tick: Pay
  in: Shop
- expect: paid
- disconnect business
- expect: 'connected: false'
- new group: { title: Club, botIsAdmin: true }
- boost: Club
- expect: boosted
- say: /secret
  in: Club
  as: lin
- expect: psst
- expect: { not: psst, in: Club, as: ada }
`;

describe('the steps for what users send', () => {
  it('reach a grammY bot', async () => {
    const files = { 'bot.mjs': BOT, 'cat.png': makePng(2, 2), 'all.chat.yaml': SCENARIO };
    const { code, stdout, stderr } = await runCli(makeWorkspace({ command: 'node bot.mjs' }, files), 'test');
    assert.equal(code, 0, stdout + stderr);
  });
});
