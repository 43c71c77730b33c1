import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { keepForSuite } from '../../support/cleanup.ts';
import { HOUR, openClockLab, timed } from '../../support/clock.ts';
import { describeWith, makePythonProject, PYTHON } from '../../support/python.ts';
import { exampleFile, fixture, makeWorkspace } from '../../support/workspace.ts';

const { NODE_CLIENTS } = process.env;
const TROUBLE = /error|failed|missed|timed out|traceback|disconnected/i;

const assertUntroubled = ({ output }) =>
  assert.deepEqual(
    output.filter((line) => TROUBLE.test(line)),
    [],
  );

/** The bot answers /plan with a message in 25 hours, and with one every 10. */
async function followPlan(lab) {
  await lab.say('/plan');
  await lab.expect('planned');
  await lab.advance('599m');
  assert.ok((await timed(() => lab.expectSilence())) < 5000);
  await lab.advance('21h');
  assert.deepEqual(await lab.texts(4), ['again', 'again', 'once', 'again']);
  await lab.say('/plan');
  await lab.expect('planned', { count: 1 });
  assertUntroubled(lab);
}

describeWith(PYTHON, 'the timers of Python libraries', () => {
  for (const [title, file] of [
    ['python-telegram-bot’s job queue', 'ptb_jobs.py'],
    ['APScheduler with aiogram, on uvloop', 'aiogram_jobs.py'],
    ['APScheduler in threads, with pyTelegramBotAPI', 'telebot_jobs.py'],
    ['threads behind a webhook, under Flask’s reloader', 'flask_jobs.py'],
  ]) {
    it(title, async () => {
      const files = { 'bot.py': fixture(`clock/${file}`) };
      await followPlan(await openClockLab(makePythonProject({ command: `${PYTHON} bot.py` }, files)));
    });
  }
});

(NODE_CLIENTS ? describe : describe.skip)('Node’s schedulers, behind a webhook (NODE_CLIENTS)', () => {
  let lab;
  keepForSuite(async () => {
    const bot = { command: 'node bot.mjs', env: { WEBHOOK: '1' } };
    lab = await openClockLab(makeWorkspace(bot, { 'bot.mjs': fixture('clock/evaluator.mjs') }));
  });

  for (const [name, start, stop] of [
    ['node-cron', 'schedule(pattern, ring)', 'stop'],
    ['croner', 'Cron', 'stop'],
    ['node-schedule', 'scheduleJob(pattern, ring)', 'cancel'],
  ]) {
    it(`${name} rings each day, at its hour`, async () => {
      const job = start === 'Cron' ? 'new library.Cron(pattern, ring)' : `library.${start}`;
      await lab.run(`
        const library = require('${name}');
        const hour = (new Date().getHours() + 5) % 24;
        const pattern = '30 ' + hour + ' * * *';
        const ring = () => say([new Date().getHours() - hour, new Date().getMinutes()]);
        globalThis.job = ${job};`);
      await lab.advance('3h');
      await lab.expectSilence();
      await lab.advance('3d');
      assert.deepEqual(await lab.texts(3), ['0,30', '0,30', '0,30']);
      await lab.run(`await job.${stop}()`);
      assertUntroubled(lab);
    });
  }
});

describe('a Node bot stays connected while time passes', () => {
  const PLAN = `const plan = (say) => {
    setTimeout(say, 25 * ${HOUR}, 'once');
    setInterval(say, 10 * ${HOUR}, 'again');
    return say('planned');
  };`;
  const open = (source, bot) =>
    openClockLab(makeWorkspace({ command: 'node bot.mjs', ...bot }, { 'bot.mjs': `${PLAN}\n${source}` }));

  it('with Telegraf', async () =>
    followPlan(
      await open(`import { Telegraf } from 'telegraf';
        await new Telegraf('1:made-up').command('plan', (ctx) => plan((text) => ctx.reply(text))).launch();`),
    ));

  it('with node-telegram-bot-api', async () =>
    followPlan(
      await open(`import { Bot } from 'node-telegram-bot-api';
        import { run } from 'node-telegram-bot-api/node';
        const bot = new Bot('1:made-up');
        bot.on('message', (ctx) => plan((text) => ctx.reply(text)));
        await run(bot);`),
    ));

  for (const [title, timeout, pause] of [
    ['a long poll that has a time limit of its own', 30, 0],
    ['long polls with a pause between them', 30, 300],
    ['short polls with a pause between them', 0, 300],
  ]) {
    it(`with ${title}`, async () =>
      followPlan(
        await open(`async function call(method, params) {
          const limit = new AbortController();
          const timer = setTimeout(() => limit.abort(), 35_000);
          const init = { method: 'POST', headers: { 'content-type': 'application/json' }, signal: limit.signal };
          const url = 'https://api.telegram.org/bot1:made-up/' + method;
          const { result } = await (await fetch(url, { ...init, body: JSON.stringify(params) })).json();
          clearTimeout(timer);
          return result;
        }
        for (let offset = 0; ; await new Promise((resolve) => setTimeout(resolve, ${pause})))
          for (const { update_id, message } of await call('getUpdates', { offset, timeout: ${timeout} })) {
            offset = update_id + 1;
            await plan((text) => call('sendMessage', { chat_id: message.chat.id, text }));
          }`),
      ));
  }

  it('with Baileys, whose keep-alive goes on in real time', async () => {
    const source = exampleFile('baileys/bot.js')
      .replace(
        '{ auth: state }',
        `{ auth: state, keepAliveIntervalMs: 500, logger: pino({ level: 'error' }) }`,
      )
      .replace(
        'if (qr)',
        `if (connection === 'open') isOpen = true;\nif (isOpen && connection === 'close') console.log('disconnected');\nif (qr)`,
      )
      .replace(
        /await socket\.sendMessage.*/,
        'await plan((text) => socket.sendMessage(key.remoteJid, { text }));',
      );
    const lab = await open(`import pino from 'pino';\nlet isOpen;\n${source}`, { platforms: ['whatsapp'] });
    lab.output.length = 0;
    await followPlan(lab);
    await lab.advance('1h');
    await delay(1200);
    await lab.expectRunning();
    assertUntroubled(lab);
  });

  it('with the Cloud API, whose window is open to a reminder for a day and no longer', async () => {
    const lab = await open(
      `import { createServer } from 'node:http';
      import { json } from 'node:stream/consumers';
      createServer(async (request, response) => {
        if (request.method === 'GET') return response.end(new URL(request.url, 'http://x').searchParams.get('hub.challenge'));
        const { messages = [], metadata } = (await json(request)).entry[0].changes[0].value;
        response.end();
        for (const { from } of messages)
          await plan((body) => fetch('https://graph.facebook.com/v22.0/' + metadata.phone_number_id + '/messages', {
            method: 'POST',
            headers: { 'content-type': 'application/json', authorization: 'Bearer made-up' },
            body: JSON.stringify({ messaging_product: 'whatsapp', to: from, text: { body } }),
          }).then((answer) => answer.text()));
      }).listen(3000);`,
      { platforms: ['whatsapp-cloud'] },
    );
    await lab.say('/plan');
    await lab.expect('planned');
    await lab.advance('31h');
    assert.deepEqual(await lab.texts(2), ['again', 'again']);
  });
});
