import { createRequire } from 'node:module';
import { join } from 'node:path';
import { readPackageJson } from '../../config/package-json.ts';
import { whatsapp } from './definition.ts';

/** Tells the developer if the bot in this folder would load a Baileys older than 7. */
export function warnOfOldBaileys(cwd: string, tell: (line: string) => void): void {
  const lookup = createRequire(join(cwd, 'package.json'));
  for (const name of whatsapp.detection.packages) {
    const installed = lookup.resolve.paths(name)?.map((folder) => readPackageJson(join(folder, name)));
    const version = installed?.find(Boolean)?.version;
    if (version && Number.parseInt(version, 10) < 7) {
      tell(
        `${name} ${version} is installed. Threadlab is tested only with Baileys 7: this version is untested and may not connect.`,
      );
    }
  }
}
