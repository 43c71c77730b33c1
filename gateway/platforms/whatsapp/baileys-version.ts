import { createRequire } from 'node:module';
import { join } from 'node:path';
import { readPackageJson } from '../../config/package-json.ts';
import { INSTALL_BAILEYS } from './advice.ts';

/** Before 6.7.19, Baileys reads frames with an older dictionary of tokens. So does 6.17, which was published earlier. */
const TOO_OLD = /^([0-5]\.|6\.([0-6]|17)\.|6\.7\.(\d|1[0-8])\b)/;

/** Tells the developer if the bot in this folder would load a Baileys that cannot log in. */
export function warnOfOldBaileys(cwd: string, tell: (line: string) => void): void {
  const lookup = createRequire(join(cwd, 'package.json'));
  for (const name of ['baileys', '@whiskeysockets/baileys']) {
    const installed = lookup.resolve.paths(name)?.map((folder) => readPackageJson(join(folder, name)));
    const version = installed?.find(Boolean)?.version;
    if (version && TOO_OLD.test(version)) {
      tell(`${name} ${version} is installed, which is too old to log in. ${INSTALL_BAILEYS}`);
    }
  }
}
