import { posix, resolve } from 'node:path';
import { escapePattern } from '../../core/wording.ts';
import { Project } from '../../config/detect/project.ts';
import { buildRunBy, expandScripts } from '../../config/detect/scripts.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import type { BotConfig } from '../../config/schema.ts';

const MAX_FOLDERS = 400;
const MAX_FILES = 5000;
const OTHER_FOLDER =
  /^(\..*|node_modules|site-packages|venv|vendor|target|coverage|public|static|docs?|tests?|__\w+__)$/;
const BUILT_FILE = /^(dist|build|out)\/.*\.[cm]?js$/;
const TEXT_FILE = /(?<!\.chat)\.(json[c5]?|ya?ml|toml|ftl)$/;
/** Libraries read these without being told to. */
const TEXT_FOLDER = /(^|\/)(locales?|i18n|translations|config)\//;

export interface Edit {
  path: string;
  /** The bot runs in place, and may have written the file itself. */
  mayBeOwn: boolean;
}

/** Nearest first. A folder of any size is read only as far as the limits. */
function filesIn(project: Project): string[] {
  const [folders, files] = [['.'], [] as string[]];
  for (const folder of folders)
    for (const entry of project.list(folder)) {
      const path = posix.join(folder, entry.name);
      if (entry.isDirectory()) {
        if (!OTHER_FOLDER.test(entry.name) && folders.length < MAX_FOLDERS) folders.push(path);
      } else if ((BUILT_FILE.test(path) || TEXT_FILE.test(path)) && files.push(path) >= MAX_FILES)
        return files;
    }
  return files;
}

/** Matches where a command or code names the file or its folder, or imports it without its ending. */
function mentionOf(path: string): RegExp {
  const { dir, base, name } = posix.parse(path);
  const folders = dir.split('/').filter((each) => each && each !== 'src');
  const forms = [
    `(?<![\\w.-])${escapePattern(base)}\\b`,
    `/${escapePattern(name)}["'\`]`,
    ...folders.map((folder) => `[\\s"'\`/]${escapePattern(folder)}["'\`/]`),
  ];
  return new RegExp(forms.join('|'));
}

/**
 * The files of a bot that have been saved since a time. A build or a text counts only if the bot names it, so that
 * a report or a saved answer does not cost the bot its memory.
 */
export function findEdits(bot: BotConfig, workspaceFolder: string, since: number): Edit[] {
  const project = new Project(resolve(workspaceFolder, bot.cwd ?? '.'));
  function isSaved(path: string): boolean {
    const savedAt = project.modifiedAt(path) ?? 0;
    return savedAt > since + 1 && savedAt <= Date.now() + 1;
  }
  const source = [...project.sources.map(({ path }) => path), '.env'].find(isSaved);
  if (source) return [{ path: source, mayBeOwn: false }];

  const command = bot.handler ?? expandScripts(bot.command ?? '', project);
  // A word of the command may be a program, an archive or a file of variables.
  const named = command.split(/[\s"'=;&|]+/).filter((word) => /\w\.\w+$|^\.env\b|^\.\/.*\w$/.test(word));
  const saved = [...new Set([...named.map(posix.normalize), ...filesIn(project)])].filter(
    (path) => path !== CONFIG_FILE && isSaved(path) && project.list(path).length === 0,
  );
  if (saved.length === 0) return [];

  const build = buildRunBy(command, project);
  // A build may come without its source.
  const code = build ? new Project(resolve(project.folder, posix.dirname(build))).sources : [];
  const texts = [` ${command}`, ...[...project.sources, ...code].map(({ text }) => text)];
  function isUsed(path: string): boolean {
    const mention = mentionOf(path);
    return TEXT_FOLDER.test(path) || texts.some((text) => mention.test(text));
  }
  const runsBuild = bot.handler !== undefined || build !== undefined;
  return saved
    .filter(isUsed)
    .map((path) => ({ path, mayBeOwn: bot.files !== 'copy' && !(runsBuild && BUILT_FILE.test(path)) }));
}
