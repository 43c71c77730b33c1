import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { createClient, type Client } from '../api/client.ts';
import { CONFIG_FILE } from '../config/file.ts';
import { fail, refuse } from '../core/errors.ts';
import { startGateway } from '../gateway.ts';
import { addressOf, dataFolderOf, findRunning } from '../store/endpoint.ts';
import { exportThread } from '../runners/scenarios/export.ts';
import { writeOutput } from './disk.ts';
import { exit, EXIT } from './exit.ts';
import { guessBot } from './no-config.ts';
import { workspaceFolder } from './shell/requests.ts';

interface ExportOptions {
  output?: string;
  bot?: string;
  user?: string;
  anyWording?: boolean;
}

export function registerExport(program: Command): void {
  program
    .command('export')
    .description('print a chat as a scenario')
    .argument('[thread]', 'its id (default: the chat with the newest message)')
    .option('-o, --output <file>', 'write a new file instead, such as order.chat.yaml')
    .option('--bot <name>', 'take the newest chat with this bot')
    .option('--user <key>', 'take this user’s newest chat')
    .option('--any-wording', 'expect only that the bot answers')
    .action(exportChat);
}

async function exportChat(
  id: string | undefined,
  { output, bot, user, anyWording }: ExportOptions,
): Promise<void> {
  if (output && existsSync(output)) refuse(`${output} already exists.`, 'Choose another name.');
  const text = await withGateway(async (client) => {
    const newest = async () =>
      (await client('listThreads', { bot, user })).threads[0]?.id ?? failWithoutChat();
    return exportThread(client, id ?? (await newest()), { anyWording });
  });
  if (output) writeOutput(output, text);
  process.stdout.write(output ? `Wrote ${output}.\n` : text);
  await exit(EXIT.fine);
}

function failWithoutChat(): never {
  return fail(
    'unknown_thread',
    'There is no such chat here.',
    'Run "threadlab serve" in this folder, and chat first.',
  );
}

/** The workspace's gateway, or else one that lasts for this work and starts no bot. */
async function withGateway<Result>(work: (client: Client) => Promise<Result>): Promise<Result> {
  const folder =
    [process.cwd(), workspaceFolder()].find((each) => existsSync(dataFolderOf(each))) ?? failWithoutChat();
  const running = await findRunning(folder);
  if (running) return work(createClient(addressOf(running)));
  const gateway = await startGateway({
    workspaceFolder: folder,
    config: existsSync(join(folder, CONFIG_FILE)) ? undefined : (await guessBot(folder)).config,
    assetFolder: __dirname,
    log: console.error,
  });
  return work(createClient(addressOf(gateway.endpoint))).finally(() => gateway.close());
}
