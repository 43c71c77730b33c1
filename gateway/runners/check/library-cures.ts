import { posix, resolve } from 'node:path';
import { Project, type Source } from '../../config/detect/project.ts';
import type { BotConfig } from '../../config/schema.ts';
import type { Platform } from '../../core/model.ts';
import { escapePattern } from '../../core/wording.ts';
import { BOT_LIBRARIES } from '../../platforms/bot-libraries.ts';
import type { Advice, BotLibrary } from '../../platforms/definition.ts';

interface Language {
  file: RegExp;
  manifests: string[];
  /** Each takes a pattern of the library's modules. */
  importOf(modules: string): string;
  frameOf(modules: string): string;
}

const LANGUAGES: Record<BotLibrary['language'], Language> = {
  javascript: {
    file: /\.[cm]?[jt]s$/,
    manifests: ['package.json'],
    importOf: (modules) => String.raw`(from|require\(|import\()\s*['"](npm:)?${modules}['"/@]`,
    frameOf: (modules) => String.raw`node_modules/${modules}/`,
  },
  python: {
    file: /\.py$/,
    manifests: ['requirements.txt', 'pyproject.toml', 'Pipfile'],
    importOf: (modules) => String.raw`^[ \t]*(from|import) ${modules}\b`,
    frameOf: (modules) => String.raw`-packages/${modules}/`,
  },
  go: {
    file: /\.go$/,
    manifests: ['go.mod'],
    importOf: (modules) => `"${modules}["/]`,
    frameOf: (modules) => `/${modules}@`,
  },
};

const anyOf = (names: string[]) => `(${names.map(escapePattern).join('|')})`;

const imports = ({ language, modules }: BotLibrary, { path, text }: Source) =>
  LANGUAGES[language].file.test(path) &&
  new RegExp(LANGUAGES[language].importOf(anyOf(modules)), 'm').test(text);

const isInStack = ({ language, modules }: BotLibrary, output: string) =>
  new RegExp(LANGUAGES[language].frameOf(anyOf(modules))).test(output.replaceAll('\\', '/'));

function isListed({ language, modules, packages = modules }: BotLibrary, project: Project): boolean {
  const entry = new RegExp(String.raw`(^|["'\s])${anyOf(packages)}(?![\w./-])`, 'im');
  return LANGUAGES[language].manifests.some((name) => entry.test(project.read(name)));
}

/** Tells a bot's library, and adds to a cure what to do in it. Where that is in doubt, it adds nothing. */
export class LibraryCures {
  private readonly project: Project;

  constructor(
    private readonly bot: BotConfig,
    private readonly platform: Platform,
    workspaceFolder: string,
  ) {
    this.project = new Project(resolve(workspaceFolder, bot.cwd ?? '.'));
  }

  /** `output` is what the bot printed as the finding came about. */
  add({ cure, topic }: Pick<Advice, 'cure' | 'topic'>, output: string[]): string {
    const library = topic && this.libraryOf(output.join('\n'));
    const sentence = topic && library?.cures[topic];
    return library && sentence ? `${cure} In ${library.name}, ${sentence}` : cure;
  }

  private libraryOf(output: string): BotLibrary | undefined {
    const { bot, project } = this;
    // A handler uses no client library.
    if (!bot.command) return undefined;
    const words = bot.command.split(/[\s"']+/).map((word) => posix.normalize(word));
    const entry = project.sources.find(({ path }) => words.includes(path));
    // A folder can hold several bots, so a script that loads no other file of its own speaks for itself alone.
    const isAlone =
      entry && LANGUAGES.javascript.file.test(entry.path) && !/['"`](\.\.?\/|[#~]|@\/)/.test(entry.text);
    const sources = isAlone ? [entry] : project.sources;
    const textOf = (library: BotLibrary) =>
      sources.flatMap((source) => (imports(library, source) ? source.text : [])).join('\n');
    const known = BOT_LIBRARIES[this.platform].filter(
      ({ language }) => !entry || LANGUAGES[language].file.test(entry.path),
    );
    const signs: ((library: BotLibrary) => boolean | undefined)[] = [
      (library) => isInStack(library, output),
      (library) => entry && imports(library, entry),
      (library) => textOf(library) !== '',
      (library) => project.sources.length === 0 && isListed(library, project),
    ];
    // A client library takes over the work of the server that it runs on.
    for (const libraries of [
      known.filter(({ isServer }) => !isServer),
      known.filter(({ isServer }) => isServer),
    ]) {
      const found = signs.map((sign) => libraries.filter(sign)).find(({ length }) => length > 0);
      if (!found) continue;
      const fitting = found.filter((library) => library.fits?.(textOf(library)) ?? true);
      return fitting.length === 1 ? fitting[0] : undefined;
    }
    return undefined;
  }
}
