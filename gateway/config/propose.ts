import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { detect } from 'package-manager-detector/detect';
import type { Platform } from '../core/model.ts';
import { ALL_PLATFORMS, DEFAULT_PLATFORM, PLATFORMS } from '../platforms/registry.ts';
import { readText } from './file.ts';
import { readPackageJson, type PackageJson } from './package-json.ts';
import { accessSetting, withPlaceholders } from './placeholders.ts';

const SCRIPTS = ['start', 'dev', 'bot', 'serve'];
const ENTRY_FILES = ['', 'src/'].flatMap((folder) =>
  ['bot', 'index', 'main', 'app', 'server'].flatMap((name) =>
    ['js', 'mjs', 'cjs', 'ts'].map((extension) => `${folder}${name}.${extension}`),
  ),
);

export interface Proposal {
  botName: string;
  /** Absent if nothing in the folder says how the bot runs. */
  command?: string;
  library?: string;
  platforms: Platform[];
}

/** Reads the folder and runs nothing. */
export async function proposeConfig(folder: string): Promise<Proposal> {
  const manifest = readPackageJson(folder);
  const botName = toBotName(manifest?.name ?? folder);
  const command = await findCommand(folder, manifest);
  const dependencies = { ...manifest?.dependencies, ...manifest?.devDependencies };
  const isInstalled = (name: string) => name in dependencies;
  const isInSource = (text: string) =>
    ENTRY_FILES.map((file) => join(folder, file)).some(
      (path) => existsSync(path) && readText(path).includes(text),
    );
  const used = ALL_PLATFORMS.filter(({ detection }) => detection.packages.some(isInstalled));
  const library = used[0]?.detection.packages.find(isInstalled);
  if (used.length === 0)
    used.push(
      ALL_PLATFORMS.find(({ detection: { sourceText } }) => sourceText && isInSource(sourceText)) ??
        DEFAULT_PLATFORM,
    );
  return { botName, command, library, platforms: used.map(({ id }) => id) };
}

/** The text of a threadlab.json. */
export function renderConfig({ botName, command, library, platforms }: Proposal): string {
  const howToRun = command
    ? [
        library
          ? `// Threadlab points ${library} at its simulator.`
          : '// No bot library was found in package.json: check that this command runs the bot.',
        `"command": ${JSON.stringify(command)}`,
      ]
    : [
        '// Without a command, you start the bot yourself. To let Threadlab run it:',
        '// "command": "python bot.py",',
        '// A bot that is not on Node must take the address and the token from its environment:',
        `// ${accessSetting(withPlaceholders(platforms))}`,
      ];
  return `{
  "users": [{ "key": "ada", "name": "Ada" }],
  "bots": [
    {
      "name": ${JSON.stringify(botName)},
      "platforms": ${JSON.stringify(platforms)},
      ${[...platforms.flatMap((platform) => PLATFORMS[platform].detection.lines ?? []), ...howToRun].join('\n      ')}
    }
  ]
}
`;
}

function toBotName(packageNameOrPath: string): string {
  const words = basename(packageNameOrPath).match(/[\p{L}\p{N}_]+/gu) ?? ['bot'];
  return [...words.join('-')].slice(0, 64).join('');
}

async function findCommand(folder: string, manifest?: PackageJson): Promise<string | undefined> {
  const script = SCRIPTS.find((name) => manifest?.scripts[name]);
  if (script) {
    const found = (await detect({ cwd: folder }))?.name;
    // Bun and Deno may run a script on their own runtime, where the redirect does not load.
    const manager = found === 'pnpm' || found === 'yarn' ? found : 'npm';
    return script === 'start' ? `${manager} start` : `${manager} run ${script}`;
  }
  // "main" goes into a shell command, so anything but a plain path is passed over.
  const main = manifest?.main?.match(/^[\w.][\w./ -]*$/) ?? [];
  const entry = [...main, ...ENTRY_FILES].find((file) => existsSync(join(folder, file)));
  return (
    entry && `${entry.endsWith('.ts') ? 'npx tsx' : 'node'} ${entry.includes(' ') ? `"${entry}"` : entry}`
  );
}
