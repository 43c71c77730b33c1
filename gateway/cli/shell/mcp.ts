import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { refuse } from '../../core/errors.ts';
import { exit, EXIT, stopSignal } from '../exit.ts';
import { Connection } from './connection.ts';
import { workspaceFolder } from './requests.ts';
import { INSTRUCTIONS, toolsFor } from './tools.ts';

export function registerMcp(program: Command): void {
  program
    .command('mcp')
    .description('offer the actions, the check and the scenarios to a coding agent, over stdio')
    .argument('[folder]', 'the bot’s folder (default: this one)')
    .action(mcp);
}

async function mcp(folder = '.'): Promise<void> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    refuse(`There is no folder ${folder}.`, 'Give the one that holds the bot.');
  process.chdir(folder);
  const path = join(__dirname, 'mcp.cjs');
  const { serveTools } = createRequire(path)(path) as typeof import('./mcp-server.ts');
  const connection = new Connection(workspaceFolder());
  const clientGone = new Promise((resolve) => {
    process.stdin.on('end', resolve).on('error', resolve);
    process.stdout.on('error', resolve);
  });
  const info = { name: manifest.name, version: manifest.version, instructions: INSTRUCTIONS };
  const close = await serveTools(info, toolsFor(connection));
  await Promise.race([clientGone, once(stopSignal(), 'abort')]);
  await close();
  await connection.close();
  await exit(EXIT.fine);
}
