import { existsSync } from 'node:fs';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { refuse } from '../core/errors.ts';
import { countOf, printable } from '../core/wording.ts';
import { DATE_ORDERS } from '../platforms/shared/import/importer.ts';
import type { ImportOptions } from '../runners/import/import.ts';
import { onDisk, writeOutput } from './disk.ts';
import { exit, EXIT } from './exit.ts';

interface Options extends ImportOptions {
  output?: string;
  force?: boolean;
}

export function registerImport(program: Command): void {
  program
    .command('import')
    .description('turn logged updates or an exported chat into a scenario')
    .argument('<file>', 'a log, Telegram Desktop’s result.json, or WhatsApp’s .txt or .zip')
    .option('-o, --output <file>', 'write a new file, such as bug.chat.yaml, instead of printing')
    .option('--force', 'replace that file if it exists')
    .option('--bot-name <name>', 'the bot’s name or username in the file')
    .addOption(
      new Option('--dates <order>', 'the order of day, month and year in a WhatsApp export').choices(
        DATE_ORDERS,
      ),
    )
    .option('--user <who>', 'keep only one person, by their id, username, number or name')
    .option('--last <n>', 'keep only the last n messages', parseCount)
    .action(importFile);
}

function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, such as 200.');
}

async function importFile(file: string, { output, force, ...options }: Options): Promise<void> {
  if (output && !force && existsSync(output))
    refuse(`${output} already exists.`, 'Choose another name, or add --force.');
  // No other command needs these parsers.
  const [{ readSource }, { importScenario }] = await Promise.all([
    import('../runners/import/source.ts'),
    import('../runners/import/import.ts'),
  ]);
  const text = onDisk(`${file} cannot be read`, () => readSource(file));
  const { yaml, source, eventCount, userCount, notes, choices } = importScenario(text, options);
  if (output) writeOutput(output, yaml, force);
  else process.stdout.write(yaml);
  const lines = [
    `${output ? `Wrote ${output}` : 'Imported'}: ${countOf(eventCount, 'message')} of ${countOf(userCount, 'user')}, from ${source}.`,
    ...[...choices, ...notes].map((note) => `  ${note}`),
    'Names, ids and numbers are replaced, and the rest is as people wrote it. Read it before you share it.',
  ];
  (output ? process.stdout : process.stderr).write(`${printable(lines.join('\n'))}\n`);
  await exit(EXIT.fine);
}
