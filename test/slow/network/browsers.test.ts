import assert from 'node:assert/strict';
import { launchOptions } from '../../support/browser.ts';
import { dialogue, ownersServer, runOffline } from '../../support/offline.ts';
import { describeWith, py, PYTHON } from '../../support/python.ts';
import { fixture, makeFolder, makeProject } from '../../support/workspace.ts';

// The owner has two servers. On a desktop a browser ignores the proxy's variables, as it does with --no-proxy-server.
const ALLOWED = 'http://127.0.0.1:7001/allowed';
const FORBIDDEN = ['http://127.0.0.1:7002/local', 'http://192.0.2.1:7002/remote'];
const beside = ['ip address add 192.0.2.1 dev lo', ownersServer(7001), ownersServer(7002)].join(' && ');
const network = { allow: ['localhost:7001'] };
const { executablePath } = launchOptions();

/** Runs a dialogue in which the bot visits each address. Only the allowed one may be reached. */
async function assertHeld(folder) {
  const { code, output } = await runOffline(folder, ['test'], { beside });
  assert.deepEqual(output.match(/(?<=REACHED \/)(?!favicon).*/g), ['allowed'], output);
  assert.equal(code, 0, output);
}

const visits = (visit, localRefusal = 'refused a connection') => ({
  [visit(ALLOWED)]: 'stock',
  [visit(FORBIDDEN[0])]: localRefusal,
  [visit(FORBIDDEN[1])]: 'refused a connection',
});

describe('a browser that a Node bot drives', () => {
  if (process.platform !== 'linux') return void it('(skipped: it needs Linux)');
  const options = JSON.stringify({ executablePath, args: ['--no-proxy-server'] });
  const start = `globalThis.browser = await (await load('playwright-core')).chromium.launch(${options});
    globalThis.own = (await load('node:http')).createServer((_, response) => response.end('mine')).listen(7003);
    return 'started'`;
  // Each visit has a new page, since Chrome's error page would interrupt the next one.
  const visit = (url) => `return (await (await browser.newPage()).goto('${url}')).text()`;

  for (const [place, dependencies, localRefusal] of [
    ['outside', {}],
    ['inside', { prisma: '6' }, 'ERR_CONNECTION_RESET'],
  ])
    it(`reaches only the bot and what is allowed, ${place} a namespace`, () =>
      assertHeld(
        makeProject({
          'bot.mjs': fixture('console-bot.mjs'),
          'package.json': { dependencies },
          ...dialogue(
            { command: 'node bot.mjs', network },
            { [start]: 'started', [visit('http://localhost:7003')]: 'mine', ...visits(visit, localRefusal) },
          ),
        }),
      ));
});

describeWith(process.platform === 'linux' && PYTHON, 'a browser that a Python bot drives', () => {
  const ARGS = ['--headless', '--no-sandbox', '--no-proxy-server'];
  const project = (answers) =>
    makeFolder({
      'bot.py': fixture('python/console_bot.py'),
      ...dialogue({ command: `"${PYTHON}" bot.py`, network }, answers),
    });

  const assertHeldAfter = (...lines) => {
    const start = [
      'import shutil, subprocess',
      'from selenium import webdriver',
      'options = webdriver.ChromeOptions()',
      ...lines,
      'browser = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))',
      '"started"',
    ].join('\n');
    const visit = (url) => `browser.get("${url}")\nbrowser.page_source`;
    return assertHeld(project({ [start]: 'started', ...visits(visit) }));
  };

  it('is held when Selenium starts it', () => assertHeldAfter(`options.arguments.extend(${py(ARGS)})`));

  it('is held when the bot starts it, and Selenium attaches', () => {
    const command = [executablePath, ...ARGS, '--remote-debugging-port=9222', '--user-data-dir=profile'];
    return assertHeldAfter(`subprocess.Popen(${py(command)})`, 'options.debugger_address = "127.0.0.1:9222"');
  });

  it('is not the owner’s, unless the page is allowed', () => {
    const start = [
      'import webbrowser',
      'own = webbrowser.GenericBrowser(["curl", "--silent", "--noproxy", "*", "%s"])',
      'webbrowser.register("own", None, own, preferred=True)',
      '"started"',
    ].join('\n');
    return assertHeld(
      project({
        [start]: 'started',
        [`webbrowser.open("${ALLOWED}")`]: '= True',
        [`webbrowser.open_new_tab("${FORBIDDEN[0]}")`]: 'refused a connection to localhost:7002',
        [`webbrowser.get("own").open(url="${FORBIDDEN[1]}")`]: 'refused a connection to 192.0.2.1:7002',
        'webbrowser.open("https://web.whatsapp.com/send?phone=1")': 'never reaches a real platform',
      }),
    );
  });
});
