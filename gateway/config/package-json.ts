import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { fail, messageOf } from '../core/errors.ts';
import { readText } from './file.ts';

const Strings = z.record(z.string(), z.string()).catch({});

const PackageJson = z.object({
  name: z.string().optional().catch(undefined),
  type: z.string().optional().catch(undefined),
  main: z.string().optional().catch(undefined),
  scripts: Strings,
  dependencies: Strings,
  devDependencies: Strings,
});
export type PackageJson = z.infer<typeof PackageJson>;

export function readPackageJson(folder: string): PackageJson | undefined {
  const path = join(folder, 'package.json');
  if (!existsSync(path)) return undefined;
  try {
    return PackageJson.parse(JSON.parse(readText(path)));
  } catch (error) {
    return fail('config_invalid', `Could not read ${path}: ${messageOf(error)}.`, 'Correct it first.');
  }
}
