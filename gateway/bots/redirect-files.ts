import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { writeTrustFiles, type TrustFiles } from './network/trust-files.ts';
import { preloadOption, type Redirect } from './redirect/settings.ts';

const SHIM_FOLDER = 'node-shim';

export const redirectFolderOf = (dataFolder: string, bot: string) =>
  join(dataFolder, 'redirect', createHash('sha256').update(bot).digest('hex').slice(0, 12));

/**
 * Writes the files through which a bot gets the redirect. They hold all of its settings, because task
 * runners such as Turborepo drop every variable but a few like NODE_OPTIONS and PATH.
 */
export function writeRedirectFiles(
  dataFolder: string,
  bot: string,
  preloadPath: string,
  target: Omit<Redirect, 'loaderPath' | 'interceptsPath' | 'shimFolder' | 'proxy'> & {
    proxy: Omit<Redirect['proxy'], keyof TrustFiles>;
  },
  trusted: { authority: string; env: NodeJS.ProcessEnv },
): Redirect {
  const folder = redirectFolderOf(dataFolder, bot);
  const shimFolder = process.platform === 'win32' ? undefined : join(folder, SHIM_FOLDER);
  mkdirSync(shimFolder ?? folder, { recursive: true, mode: 0o700 });
  const proxy = { ...target.proxy, ...writeTrustFiles(folder, trusted.authority, trusted.env) };
  const paths = { loaderPath: join(folder, 'load.cjs'), interceptsPath: join(folder, 'intercepts.json') };
  const redirect = { ...target, proxy, ...paths, shimFolder };

  const loader = `require(${JSON.stringify(preloadPath)}).install(${JSON.stringify(redirect)});\n`;
  writeFileSync(redirect.loaderPath, loader, { mode: 0o600 });
  if (shimFolder) writeFileSync(join(shimFolder, 'node'), shimFor(redirect), { mode: 0o700 });
  return redirect;
}

/** A script such as `NODE_OPTIONS=--inspect node bot.js` would drop the redirect. This `node` prevents that. */
const shimFor = ({ loaderPath }: Redirect) => `#!/bin/sh
# Puts Threadlab's redirect back when a script overwrites NODE_OPTIONS, then runs the real node.
preload=${quote([preloadOption(loaderPath)])}
case "$NODE_OPTIONS" in
  *"$preload"*) ;;
  *) export NODE_OPTIONS="$preload $NODE_OPTIONS" ;;
esac
set -f
IFS=:
for folder in $PATH; do
  case "$folder" in */${SHIM_FOLDER}) continue ;; esac
  if [ -f "$folder/node" ] && [ -x "$folder/node" ]; then exec "$folder/node" "$@"; fi
done
echo "node: command not found" >&2
exit 127
`;
