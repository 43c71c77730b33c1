#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { describeProblem, problemOf, ThreadlabError } from '../core/errors.ts';
import { printable } from '../core/wording.ts';
import { registerCheck } from './check.ts';
import { EXIT } from './exit.ts';
import { registerExport } from './export.ts';
import { registerImport } from './import.ts';
import { registerInit } from './init.ts';
import { tellParent } from './parent.ts';
import { registerSchema } from './schema.ts';
import { registerServe } from './serve.ts';
import { registerShell } from './shell/commands.ts';
import { registerTest } from './test.ts';

const program = new Command('threadlab')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Run "threadlab --help" for usage.')
  .exitOverride();

registerInit(program);
registerServe(program);
registerTest(program);
registerExport(program);
registerImport(program);
registerCheck(program);
registerSchema(program);
registerShell(program);

program.parseAsync().catch(async (error: unknown) => {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? EXIT.fine : EXIT.couldNotRun);
  console.error(error instanceof ThreadlabError ? printable(describeProblem(error.problem)) : error);
  await tellParent({ type: 'failed', problem: problemOf(error) });
  process.exit(EXIT.couldNotRun);
});
