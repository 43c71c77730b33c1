import assert from 'node:assert/strict';
import { refusal, serve } from '../../support/gateway.ts';
import { describeWith, makePythonProject, openConsole, PYTHONS, tool } from '../../support/python.ts';
import { freePort } from '../../support/webhook.ts';
import { fixture } from '../../support/workspace.ts';

const PYTHON = `"${PYTHONS.oldest}"`;
const failed = (gateway) => gateway.waitFor(({ type, state }) => type === 'bot' && state === 'failed');

describeWith(PYTHONS.oldest && PYTHONS.usual, 'the processes of a Python bot', () => {
  for (const [title, bot] of Object.entries({
    'its "env"': { command: `${PYTHON} bot.py`, env: { PYTHONPATH: 'site' } },
    'its command': { command: `PYTHONPATH=site ${PYTHON} bot.py` },
  })) {
    it(`load the bot’s own sitecustomize too, with PYTHONPATH set in ${title}`, async () => {
      const { run } = await openConsole(makePythonProject(bot, { 'site/sitecustomize.py': 'OWN = "yes"' }));
      assert.equal(await run('import sys', 'sys.modules["sitecustomize"].OWN'), '= yes');
    });
  }

  it('leave the bot’s own modules their names', async () => {
    const files = {
      'token.py': 'OWN = 1',
      'settings.py': 'OWN = 2',
      'bot.py': 'import settings, token; print("sum", settings.OWN + token.OWN)',
    };
    const gateway = await serve(makePythonProject({ command: `${PYTHON} bot.py` }, files));
    assert.deepEqual((await refusal(gateway.call('startBot', { name: 'shop' }))).output, ['sum 3']);
  });

  for (const [crash, python = PYTHON] of [
    ['1 / 0'],
    ['__import__("sys").exit("no")'],
    ['__import__("os")._exit(2)'],
    ['exit(1)'],
    ['raise SystemExit(1)\n0', `"${PYTHONS.usual}"`],
  ]) {
    it(`tell of ${JSON.stringify(crash)}, though a launcher starts the bot again at once`, async () => {
      const launcher = 'import subprocess, sys\nwhile True: subprocess.run([sys.executable, "bot.py"])';
      const folder = makePythonProject({ command: `${python} launcher.py` }, { 'launcher.py': launcher });
      const { gateway, id } = await openConsole(folder);
      await gateway.say(id, crash);
      assert.match((await failed(gateway)).problem.message, /exited, though its command is still running/);
    });
  }

  it('tell of a crash under uvicorn’s reloader', async () => {
    const PORT = await freePort();
    const app = `import os, bot
async def app(scope, receive, send):
    if scope["type"] == "http": os._exit(1)
    await receive()
    bot.call("setWebhook", url="http://127.0.0.1:${PORT}")
    await send({"type": "lifespan.startup.complete"})
    await receive()`;
    const command = `"${tool('uvicorn')}" app:app --reload --port ${PORT}`;
    const { gateway, id } = await openConsole(makePythonProject({ command }, { 'app.py': app }));
    await gateway.say(id, 'hi');
    assert.match((await failed(gateway)).problem.message, /exited, though its command is still running/);
  });

  it('do not take the end of a forked child for the bot’s', async () => {
    const { gateway, run } = await openConsole(makePythonProject({ command: `${PYTHON} bot.py` }));
    const fork = 'if not (pid := os.fork()): call("getMe"), os._exit(1)';
    assert.equal(
      await run('import os, time', fork, 'os.waitpid(pid, 0)[1] >> 8, time.sleep(2.5)'),
      '= (1, None)',
    );
    assert.equal((await gateway.bot()).state, 'running');
  });

  it('do not take a bot that replaces itself for one that has crashed', async () => {
    const { gateway, id, run } = await openConsole(makePythonProject({ command: `${PYTHON} bot.py` }));
    await gateway.say(id, 'import os, sys\nos.execv(sys.executable, [sys.executable, "bot.py"])');
    assert.equal(await run('import time', 'time.sleep(2.5)'), '= None');
    assert.deepEqual(
      gateway.events.filter(({ state }) => state === 'failed'),
      [],
    );
  });
});

describeWith(PYTHONS.oldest, 'the start of a Python bot', () => {
  const beginningWith = (lines, bot) =>
    makePythonProject(
      { command: `${PYTHON} bot.py`, ...bot },
      { 'bot.py': `${lines.join('\n')}\n${fixture('python/console_bot.py')}` },
    );

  it('is given a token by a name that only its run reveals', async () => {
    const lines = [
      'import os, sys',
      'key = os.getenv("shop_token".upper()) or sys.exit("No token provided")',
    ];
    const { run } = await openConsole(beginningWith(lines));
    assert.equal(await run('key.split(":")[0] == str(call("getMe")["id"])'), '= True');
  });

  it('has its prompts answered', async () => {
    const lines = ['import getpass', 'answers = input("Mode: "), getpass.getpass("Code: ")'];
    const { run } = await openConsole(beginningWith(lines, { input: ['1', 'tea'] }));
    assert.equal(await run('answers'), "= ('1', 'tea')");
  });

  it('names the prompt that it waits at', async () => {
    const gateway = await serve(beginningWith(['input("Mode: ")']));
    gateway.call('startBot', { name: 'shop' }).catch(() => {});
    assert.equal((await gateway.waitFor(({ prompt }) => prompt)).prompt, 'Mode:');
  });

  it('names the port that it listens on', async () => {
    const port = await freePort();
    const lines = [
      'import http.server as web',
      `web.HTTPServer(("127.0.0.1", ${port}), web.BaseHTTPRequestHandler).serve_forever()`,
    ];
    const gateway = await serve(beginningWith(lines, { platforms: ['whatsapp-cloud'], startTimeout: '5s' }));
    assert.match((await refusal(gateway.call('startBot', { name: 'shop' }))).fix, new RegExp(`port ${port}`));
  });
});
