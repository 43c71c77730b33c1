import { createRequire } from 'node:module';
import { join } from 'node:path';
import { readPackageJson } from '../../config/package-json.ts';

const TOO_OLD = /^([0-5]\.|6\.[0-6]\.)/;

export const INSTALL_BAILEYS =
  'Install Baileys 6.7 or 7, as with "npm install @whiskeysockets/baileys@6.7.24".';

/** Tells the developer if the bot in this folder would load a Baileys older than 6.7. */
export function warnOfOldBaileys(cwd: string, tell: (line: string) => void): void {
  const lookup = createRequire(join(cwd, 'package.json'));
  for (const name of ['baileys', '@whiskeysockets/baileys']) {
    const installed = lookup.resolve.paths(name)?.map((folder) => readPackageJson(join(folder, name)));
    const version = installed?.find(Boolean)?.version;
    if (version && TOO_OLD.test(version)) {
      tell(`${name} ${version} is installed, which is untested and may not connect. ${INSTALL_BAILEYS}`);
    }
  }
}
