import { basename } from 'node:path';
import type { Platform } from '../core/model.ts';
import type { PlatformDefinition } from '../platforms/definition.ts';
import { ALL_PLATFORMS, DEFAULT_PLATFORM, PLATFORMS } from '../platforms/registry.ts';
import { detectGo, detectRust } from './detect/compiled.ts';
import { deployedCommands } from './detect/deployment.ts';
import { detectJavaScript } from './detect/javascript.ts';
import { best, Project, type Detection } from './detect/project.ts';
import { detectPython } from './detect/python.ts';
import { accessSetting, withPlaceholders } from './placeholders.ts';

/** For a command that compiles the bot first. */
const SLOW_START = '5m';

export interface Proposal {
  botName: string;
  /** Absent if nothing in the folder says how the bot runs. */
  command?: string;
  /** The file that the command was taken from. */
  origin?: string;
  startTimeout?: string;
  library?: string;
  platforms: Platform[];
  /** Nothing in the folder names a platform, so `platforms` holds the default. */
  isDefault: boolean;
  note?: string;
}

const libraryOf = ({ detection }: PlatformDefinition, { dependencies }: Detection) =>
  [...detection.packages, ...(detection.otherPackages ?? [])].find((name) => dependencies.includes(name));

/** Reads the folder and runs nothing. */
export async function proposeConfig(folder: string): Promise<Proposal> {
  const project = new Project(folder);
  const deployed = deployedCommands(project);
  const detections: Detection[] = [
    await detectJavaScript(project, deployed),
    detectGo(project),
    detectRust(project),
    detectPython(project, deployed),
    ...deployed.map((each) => ({ ...each, dependencies: [] })),
  ];
  // A bot in one language often has tools in another.
  const found = best(
    detections,
    ({ command }) => command,
    (each) => ALL_PLATFORMS.some((platform) => libraryOf(platform, each)),
    ({ origin }) =>
      deployed.some((each) => each.origin === origin) && !detections[0]?.origin?.endsWith('.json'),
  )!;
  const imported = ALL_PLATFORMS.filter((platform) => libraryOf(platform, found));
  const named = ALL_PLATFORMS.filter(({ detection }) =>
    project.sources.some(({ text }) => detection.sourceText.test(text)),
  );
  const used = imported.length > 0 ? imported : named;
  return {
    botName: toBotName(found.name ?? folder),
    command: found.command,
    origin: found.origin,
    startTimeout: found.isSlow ? SLOW_START : undefined,
    library: imported[0] && libraryOf(imported[0], found),
    platforms: (used.length > 0 ? used : [DEFAULT_PLATFORM]).map(({ id }) => id),
    isDefault: used.length === 0,
    note: found.note,
  };
}

/** The text of a threadlab.json. */
export function renderConfig({
  botName,
  command,
  startTimeout,
  library,
  platforms,
  isDefault,
}: Proposal): string {
  const howToRun = command
    ? [
        ...(startTimeout ? [`"startTimeout": "${startTimeout}",`] : []),
        library
          ? `// Threadlab points ${library} at its simulator.`
          : `// No bot library was found: check that this command runs the bot${isDefault ? ', and its platform' : ''}.`,
        `"command": ${JSON.stringify(command)}`,
      ]
    : [
        ...platforms
          .flatMap((platform) => PLATFORMS[platform].config.webhookByHand ?? [])
          .map((setting) => `${setting},`),
        '// Without a command, you start the bot yourself. To let Threadlab run it:',
        '// "command": "python bot.py",',
        '// A bot that you start yourself must take the address and the token from its environment:',
        `// ${accessSetting(withPlaceholders(platforms))}`,
      ];
  return `{
  "users": [{ "key": "ada", "name": "Ada" }],
  "bots": [
    {
      "name": ${JSON.stringify(botName)},
      "platforms": ${JSON.stringify(platforms)},
      ${howToRun.join('\n      ')}
    }
  ]
}
`;
}

function toBotName(packageNameOrPath: string): string {
  const words = basename(packageNameOrPath.normalize()).match(/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/gu) ?? [
    'bot',
  ];
  return [...words.join('-')].slice(0, 64).join('');
}
