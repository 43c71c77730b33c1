import { existsSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { proposeConfig, renderConfig } from '../config/propose.ts';
import { CONFIG_FILE } from '../config/file.ts';
import { fail } from '../core/errors.ts';

export function registerInit(program: Command): void {
  program.command('init').description('write a threadlab.json for the bot in this folder').action(init);
}

async function init(): Promise<void> {
  if (existsSync(CONFIG_FILE)) fail('config_invalid', `${CONFIG_FILE} already exists.`, 'Edit it instead.');
  const proposal = await proposeConfig(process.cwd());
  const text = renderConfig(proposal);
  writeFileSync(CONFIG_FILE, text, { flag: 'wx' });
  console.log(
    `Wrote ${CONFIG_FILE}:\n\n${text}\n${proposal.note ? `${proposal.note}\n` : ''}Check it, then run "threadlab serve".`,
  );
}
