import assert from 'node:assert/strict';
import { runCli } from './processes.ts';
import { freePort } from './webhook.ts';
import { fixture, makeProject, writeFiles } from './workspace.ts';

/** A check takes its deadlines from the bot's speed, so it grows long on a loaded machine. */
export const CHECK_TIMEOUT_MS = 400_000;

const MEMORY = { tell: 'I like teal', ask: 'What do I like?', expect: 'teal' };

const KINDS = {
  grammy: () => ({ platforms: ['telegram'], command: 'node grammy.mjs' }),
  'grammy-webhook': (PORT) => ({ platforms: ['telegram'], command: 'node grammy.mjs', env: { PORT } }),
  baileys: () => ({ platforms: ['whatsapp'], command: 'node baileys.mjs' }),
  cloud: (PORT) => ({
    platforms: ['whatsapp-cloud'],
    command: 'node cloud.mjs',
    env: { PORT },
    webhook: { url: `http://127.0.0.1:${PORT}/`, verifyToken: 'v', appSecret: 's' },
  }),
  handler: () => ({ platforms: ['telegram', 'whatsapp', 'whatsapp-cloud'], handler: './handler.mjs' }),
};

/** A project with one of the bots in test/fixtures/check, named shop. */
export async function makeCheckedBot(kind, { env, users, isWatched, ...settings } = {}, files = {}) {
  const base = KINDS[kind](await freePort());
  const bot = { name: 'shop', memory: MEMORY, ...base, env: { ...base.env, ...env }, ...settings };
  if (isWatched) bot.command &&= bot.command.replace('node', 'node --watch');
  const names = ['brain', 'grammy', 'baileys', 'cloud', 'handler'].map((name) => `${name}.mjs`);
  return makeProject({
    'threadlab.json': { users, bots: [bot] },
    ...files,
    ...Object.fromEntries(names.map((name) => [name, fixture(`check/${name}`)])),
  });
}

export async function check(folder, ...args) {
  const run = await runCli(folder, 'check', '--json', ...args);
  const { drills, notJudged } = JSON.parse(run.stdout || '{"drills":[]}');
  const having = (...verdicts) =>
    drills.filter(({ verdict }) => verdicts.includes(verdict)).map(({ id }) => id);
  return { ...run, drills, notJudged, having, drill: (id) => drills.find((drill) => drill.id === id) };
}

export const findingsOf = ({ drills }) => drills.filter(({ fingerprint }) => fingerprint);

/** Each saved finding fails the bot that it was found in, and passes the sound one. */
export async function assertProven(run, folder, makeSound) {
  const found = Object.fromEntries(
    findingsOf(run).map(({ scenario }, index) => [`${index}.chat.yaml`, scenario]),
  );
  writeFiles(folder, found);
  const [broken, sound] = await Promise.all([folder, makeSound(found)].map((each) => runCli(each, 'test')));
  assert.match(broken.stdout, new RegExp(`^${Object.keys(found).length} failed`, 'm'));
  assert.equal(sound.code, 0, sound.stdout + sound.stderr);
}
