import type { Command } from 'commander';
import { configJsonSchema } from '../config/schema.ts';

export function registerSchema(program: Command): void {
  program
    .command('schema')
    .description('print the JSON schema of threadlab.json')
    .action(() => console.log(JSON.stringify(configJsonSchema(), undefined, 2)));
}
