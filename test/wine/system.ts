// Runs Threadlab on Windows' Node under Wine, or without the variables of `.ci/wine run`, on this system's own.
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { preloadOption } from '../../gateway/bots/redirect/settings.ts';
import { launch, NO_OUTSIDE_NAMES, TEST_ENV } from '../support/processes.ts';
import { makeFolder, ROOT } from '../support/workspace.ts';

const { WINE, WINDOWS_TOOLS } = process.env;
export const IS_WINE = WINDOWS_TOOLS !== undefined;
export const IS_WINDOWS = IS_WINE || process.platform === 'win32';
export const PYTHON = IS_WINDOWS ? 'python' : 'python3';

/** A path as the programs under test name it, and the other way. */
export const inside = (path) => (IS_WINE ? `Z:${path.replaceAll('/', '\\')}` : path);
export const outside = (path) => (IS_WINE ? path.slice('Z:'.length).replaceAll('\\', '/') : path);

/** Threadlab, its temporary folder and its cache all have spaces and Cyrillic in their paths, as a user's name may. */
export async function install() {
  const home = makeFolder({ 'temp/.keep': '' }, 'threadlab Дом Ивана ');
  await cp(join(ROOT, 'dist'), join(home, 'dist'), { recursive: true });
  const temp = inside(join(home, 'temp'));
  const preloads = [NO_OUTSIDE_NAMES, join(ROOT, 'test/wine/quirks.cjs')];
  const env = {
    ...TEST_ENV,
    XDG_CACHE_HOME: inside(join(home, 'cache')),
    ...(IS_WINE
      ? {
          NODE_OPTIONS: preloads.map((path) => preloadOption(inside(path))).join(' '),
          WINEPATH: inside(WINDOWS_TOOLS),
          TEST_TEMP: temp,
        }
      : { TEMP: temp, TMPDIR: temp }),
  };
  const start = (program, args, cwd) =>
    IS_WINE
      ? launch(WINE, [join(WINDOWS_TOOLS, `${program}.exe`), ...args], { cwd, env })
      : launch(program, args, { cwd, env });
  async function run(program, args, cwd) {
    const running = start(program, args, cwd);
    return { code: await running.ended, stdout: running.stdout, stderr: running.stderr };
  }
  const cli = inside(join(home, 'dist/cli.cjs'));
  return {
    home,
    run,
    serve: (cwd) => start('node', [cli, 'serve', '--json', '--no-start'], cwd),
    threadlab: (cwd, ...args) => run('node', [cli, ...args], cwd),
  };
}
