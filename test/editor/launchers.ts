import { execFile } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { downloadAndUnzipVSCode, runVSCodeCommand } from '@vscode/test-electron';
import { _electron } from 'playwright-core';
import { launchBrowser } from '../support/browser.ts';
import { onCleanup } from '../support/cleanup.ts';
import { launch, printed, TEST_ENV } from '../support/processes.ts';
import { freePort } from '../support/webhook.ts';
import { attempt, signal, trackProcesses } from './closing.ts';

const profileArgs = (profile) => [
  '--user-data-dir',
  join(profile, 'data'),
  '--extensions-dir',
  join(profile, 'extensions'),
];

const desktop = {
  install: (profile, vsix) => runVSCodeCommand([...profileArgs(profile), '--install-extension', vsix]),
  async open(profile, folder, extraFlags) {
    const app = await _electron.launch({
      executablePath: await downloadAndUnzipVSCode(),
      args: [
        ...profileArgs(profile),
        '--skip-welcome',
        '--skip-release-notes',
        '--disable-updates',
        '--disable-telemetry',
        ...extraFlags,
        folder ?? '--new-window',
      ],
      env: { ...TEST_ENV, ELECTRON_RUN_AS_NODE: undefined },
    });
    const child = app.process();
    const close = () => attempt('quit the editor', app.close()).then(() => child.kill('SIGKILL'));
    onCleanup(close);
    return { page: await app.firstWindow(), close };
  },
};

async function pidOf(context) {
  const session = await context.browser().newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  return processInfo.find(({ type }) => type === 'browser').id;
}

function codeServer(binary) {
  // It brings its own Node, which must come first for its process alone.
  const envFor = (profile) => ({
    ...TEST_ENV,
    PATH: dirname(binary) + delimiter + process.env.PATH,
    EXTENSIONS_GALLERY: '{}',
    XDG_CONFIG_HOME: profile,
    XDG_DATA_HOME: profile,
  });
  // The browser keeps the workbench's state by origin, so a reopened editor needs the same port.
  const ports = new Map();
  return {
    install: (profile, vsix) =>
      promisify(execFile)(binary, [...profileArgs(profile), '--install-extension', vsix], {
        env: envFor(profile),
      }),
    async open(profile, folder, extraFlags) {
      if (!ports.has(profile)) ports.set(profile, await freePort());
      const address = `127.0.0.1:${ports.get(profile)}`;
      const flags = [
        '--auth',
        'none',
        '--bind-addr',
        address,
        '--disable-telemetry',
        '--disable-update-check',
      ];
      const server = launch(binary, [...flags, ...extraFlags, ...profileArgs(profile)], {
        env: envFor(profile),
        detached: true,
      });
      const processes = trackProcesses(server.child.pid);
      const browser = await launchBrowser(join(profile, 'browser'), {
        colorScheme: 'dark',
        // A browser that is killed leaves its temporary files behind.
        env: { ...process.env, TMPDIR: profile },
      });
      const browserProcesses = trackProcesses(await pidOf(browser));
      const page = await browser.newPage();
      await printed(server, /HTTP server listening/);
      const kind = folder?.endsWith('.code-workspace') ? 'workspace' : 'folder';
      const query = folder ? `${kind}=${encodeURIComponent(folder)}` : 'ew=true';
      // The caller waits for the workbench, once it can close an editor that never loads.
      await page.goto(`http://${address}/?${query}`, { waitUntil: 'commit', timeout: 0 });
      return {
        page,
        async close() {
          processes.note();
          // Leaving the page runs the workbench's own shutdown, which saves its state and ends its extensions.
          await attempt('leave the page', page.goto('about:blank', { waitUntil: 'commit', timeout: 0 }));
          await attempt('close the browser', browser.close());
          signal(-server.child.pid, 'SIGTERM');
          await attempt('stop code-server', server.ended);
          // An editor that is opened again needs the port and the browser's folder.
          await Promise.all([processes.killGroup(), browserProcesses.killGroup()]);
        },
      };
    },
  };
}

/**
 * Desktop VS Code, which is downloaded; or the code-server that CODE_SERVER names. An editor's `close` does what a user
 * does, and touches no gateway or bot. An editor that no test closes is ended by the cleanup.
 */
export const launcher = process.env.CODE_SERVER ? codeServer(process.env.CODE_SERVER) : desktop;
