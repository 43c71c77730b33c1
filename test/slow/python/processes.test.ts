import assert from 'node:assert/strict';
import { refusal, serve } from '../../support/gateway.ts';
import { describeWith, makePythonProject, openConsole, PYTHONS, tool } from '../../support/python.ts';
import { freePort } from '../../support/webhook.ts';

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

  for (const crash of ['1 / 0', '__import__("sys").exit("no")', '__import__("os")._exit(2)']) {
    it(`tell of "${crash}", though a launcher starts the bot again at once`, async () => {
      const launcher = 'import subprocess, sys\nwhile True: subprocess.run([sys.executable, "bot.py"])';
      const folder = makePythonProject({ command: `${PYTHON} launcher.py` }, { 'launcher.py': launcher });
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
