import { runCli } from './processes.ts';
import { freePort } from './webhook.ts';
import { fixture, makeProject } from './workspace.ts';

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
