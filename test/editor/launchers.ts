import { execFile } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { downloadAndUnzipVSCode, runVSCodeCommand } from '@vscode/test-electron';
import { _electron } from 'playwright-core';
import { launchBrowser } from '../support/browser.ts';
import { launch, printed, TEST_ENV } from '../support/processes.ts';
import { freePort } from '../support/webhook.ts';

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
    return { page: await app.firstWindow(), close: () => app.close() };
  },
};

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
      await printed(server, /HTTP server listening/);
      const browser = await launchBrowser(join(profile, 'browser'), { colorScheme: 'dark' });
      const page = await browser.newPage();
      const kind = folder?.endsWith('.code-workspace') ? 'workspace' : 'folder';
      const query = folder ? `${kind}=${encodeURIComponent(folder)}` : 'ew=true';
      // The caller waits for the workbench, once it can close an editor that never loads.
      await page.goto(`http://${address}/?${query}`, { waitUntil: 'commit', timeout: 0 });
      return {
        page,
        async close() {
          await page.goto('about:blank');
          await browser.close();
          process.kill(-server.child.pid, 'SIGTERM');
          await server.ended;
        },
      };
    },
  };
}

/** Desktop VS Code, which is downloaded; or the code-server that CODE_SERVER names. */
export const launcher = process.env.CODE_SERVER ? codeServer(process.env.CODE_SERVER) : desktop;
