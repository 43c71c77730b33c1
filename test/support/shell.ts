import { dataFolderOf, readEndpoint } from '../../gateway/store/endpoint.ts';
import { onCleanup } from './cleanup.ts';
import { runCli } from './processes.ts';
import { fixture, makeWorkspace } from './workspace.ts';

export const SHOP_SECRET = 'sk-live-4f9a8b7c6d5e4f3a2b1c';

export const gatewayPid = (folder) => readEndpoint(dataFolderOf(folder)).pid;

/** A gateway that a command leaves in the folder is stopped after the test. */
export function stoppedAfter(folder) {
  onCleanup(() => runCli(folder, 'stop'));
  return folder;
}

export const makeCounter = (bot = {}, files = {}) =>
  stoppedAfter(
    makeWorkspace(
      { command: 'node --env-file=.env bot.mjs', ...bot },
      { 'bot.mjs': fixture('grammy-counter.mjs'), '.env': `SHOP_SECRET=${SHOP_SECRET}`, ...files },
    ),
  );

/** Runs an action with --json. */
export async function act(folder, ...args) {
  const run = await runCli(folder, ...args, '--json');
  const answer = JSON.parse(run.stdout);
  return { ...run, ...answer, texts: answer.replies.map(({ text }) => text) };
}
