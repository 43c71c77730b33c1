import type { Command } from 'commander';
import { configJsonSchema } from '../config/schema.ts';
import { scenarioJsonSchema } from '../runners/scenarios/json-schema.ts';

export function registerSchema(program: Command): void {
  program
    .command('schema')
    .description('print the JSON schema of threadlab.json')
    .option('--scenario', 'print that of *.chat.yaml instead')
    .action(({ scenario }: { scenario?: boolean }) =>
      console.log(JSON.stringify(scenario ? scenarioJsonSchema() : configJsonSchema(), undefined, 2)),
    );
}
