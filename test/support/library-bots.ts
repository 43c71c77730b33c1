import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { serve } from './gateway.ts';
import { launch, listening, printed, TEST_ENV } from './processes.ts';
import { fixture, makeFolder, makePng, ROOT, USERS } from './workspace.ts';

/** A project in which the built package is installed, with these of its peers and clients. */
export function makeLibraryProject(files, packages = ['grammy', '@whiskeysockets', 'redis', 'pg']) {
  const folder = makeFolder(files);
  const link = (name, target) => symlinkSync(target, join(folder, 'node_modules', name), 'junction');
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  link('threadlab', ROOT);
  for (const name of packages) link(name, join(ROOT, 'node_modules', name));
  return folder;
}

/** A copy and not a link, so that the package can reach nothing that its user has not installed. */
export function installCopy(files, packages = {}) {
  const folder = makeFolder(files);
  for (const path of ['package.json', 'dist/library', 'dist/types'])
    cpSync(join(ROOT, path), join(folder, 'node_modules/threadlab', path), { recursive: true });
  for (const [name, source] of Object.entries(packages))
    symlinkSync(join(ROOT, 'node_modules', source), join(folder, 'node_modules', name), 'junction');
  return folder;
}

/** A gateway whose bot, named shop, is test/fixtures/library-bot.mjs. It is running. */
export async function serveLibraryBot(CLIENT, env = {}) {
  const isBaileys = CLIENT === 'baileys';
  const platform = isBaileys ? 'whatsapp' : 'telegram';
  const access = isBaileys ? {} : { API_ROOT: '${telegram.apiRoot}', TOKEN: '${telegram.token}' };
  const PNG = makePng(4, 4).toString('base64');
  const shop = {
    name: 'shop',
    platforms: [platform],
    command: 'node bot.mjs',
    env: { CLIENT, PNG, ...access, ...env },
    network: env.STORE_URL && { allow: [new URL(env.STORE_URL).host] },
  };
  const files = { 'threadlab.json': { users: USERS, bots: [shop] }, 'bot.mjs': fixture('library-bot.mjs') };
  const gateway = await serve(makeLibraryProject(files));
  await gateway.call('startBot', { name: 'shop' });
  return Object.assign(gateway, { newChat: (user = 'ada') => gateway.mint(user, 'shop', platform) });
}

/** Two processes of that bot behind one webhook. A load balancer sends to `targets` in turn. */
export async function serveReplicas(env) {
  let count = 0;
  const balancer = createServer((incoming, response) => {
    const { port } = fleet.targets[count++ % fleet.targets.length];
    const onward = request({ host: '127.0.0.1', port, method: 'POST', headers: incoming.headers });
    onward.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode)));
    incoming.pipe(
      onward.on('error', () => (response.headersSent ? response : response.writeHead(502)).end()),
    );
  });
  const webhook = { url: `http://127.0.0.1:${await listening(balancer)}`, secretToken: 'hush' };
  const config = { users: USERS, bots: [{ name: 'shop', platforms: ['telegram'], webhook }] };
  const cwd = makeLibraryProject({ 'threadlab.json': config, 'bot.mjs': fixture('library-bot.mjs') });
  const gateway = await serve(cwd);
  const { apiRoot: API_ROOT, token: TOKEN } = (await gateway.bot()).telegram;
  async function start(NAME) {
    const own = { ...TEST_ENV, ...env, CLIENT: 'webhook', API_ROOT, TOKEN, NAME };
    const run = launch(process.execPath, ['bot.mjs'], { cwd, env: own });
    return Object.assign(run, { name: NAME, port: (await printed(run, /PORT (\d+)/))[1] });
  }
  const replicas = await Promise.all(['a', 'b'].map(start));
  const fleet = { gateway, replicas, targets: replicas, start };
  return fleet;
}
