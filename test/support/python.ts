import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { serve } from './gateway.ts';
import { fixture, makeFolder, USERS } from './workspace.ts';

/** It has all that test/fixtures/python/requirements.txt lists. */
export const PYTHON = process.env.PYTHON_WITH_BOTS;
export const tool = (name) => join(dirname(PYTHON), name);

/** The oldest Python that is supported, the one with the libraries, and the newest. */
export const PYTHONS = {
  oldest: process.env.PYTHON_OLDEST,
  usual: PYTHON,
  newest: process.env.PYTHON_WITH_TELEGRAM,
};

/** A suite that is skipped without its Python. */
export function describeWith(python, title, body) {
  return python
    ? describe(title, body)
    : describe.skip(`${title} (see docs/architecture.md for its Python)`, body);
}

/** aiogram takes seconds of processor time to import, so a start may be slow. */
export const makePythonProject = (bot, files) =>
  makeFolder({
    'threadlab.json': {
      users: USERS,
      bots: [{ name: 'shop', platforms: ['telegram'], startTimeout: '2m', ...bot }],
    },
    'bot.py': fixture('python/console_bot.py'),
    ...files,
  });

/** A python-telegram-bot project as its developer has it, with a virtual environment and no threadlab.json. */
export function makeBarePythonProject() {
  const cwd = makeFolder({
    'bot.py': fixture('python/ptb_bot.py'),
    'requirements.txt': 'python-telegram-bot\n',
  });
  execFileSync(PYTHONS.newest, ['-m', 'venv', '--system-site-packages', '--without-pip', '.venv'], { cwd });
  return cwd;
}

/** Starts console_bot.py. `run` gives "= " and the value of its last line, or else the error. */
export async function openConsole(folder) {
  const gateway = await serve(folder);
  await gateway.call('startBot', { name: 'shop' });
  const id = await gateway.mint();
  return { gateway, id, run: (...lines) => gateway.ask(id, lines.join('\n')) };
}

/** Each of the owner's files and folders, with the time at which anything about it last changed. */
export const changeTimes = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => !name.startsWith('.threadlab'))
    .map((name) => `${name} ${lstatSync(join(folder, name), { bigint: true }).ctimeNs}`);

/** A value as Python source. */
export const py = JSON.stringify;
