import type { Project, Source } from '../config/detect/project.ts';

const MAX_PATHS = 60;
const NAME = /\b[A-Za-z]\w{2,60}\b/g;
/** As in process.env.NAME, os.environ["NAME"], os.Getenv("NAME"), env::var("NAME") and config("NAME"). */
const VARIABLE_READ =
  /(?:\benv\??\.(?!get\b)|(?:env|environ|var|config|env\.\w+|environ\.get|settings?\.get)\s*[[(]\s*["'`])([A-Za-z]\w{1,60})/gi;
const LITERAL = /\b(\w{1,60})["']?[ \t]*(?:=|:|:=|===?)[ \t]*(?:["'`]([^"'`\s$]{1,200})["'`]|(\d{8,20})\b)/g;
/** A path in a call, with the name of that call: app.post('/hook'), @bp.route("/hook"), HandleFunc("POST /hook"). */
const ROUTE =
  /(\w{1,40})\s*(?:\(|=|:|[!=]==?|\|\||\?\?)\s*(?:(?:path|value)\s*=\s*)?["'`](GET |POST )?(\/[\w/.-]{0,100})["'`]([^\n]{0,60})/g;
/** NestJS and Django leave out the first slash. */
const BARE_ROUTE = /(@Controller|@Get|@Post|\bpath)\(\s*["']([\w][\w/.-]{0,100})["']/g;
/** Next.js and its kin take the path from the file's. */
const FILE_ROUTE = /^(?:src\/)?(?:app(\/.+)\/route|(?:pages)?\/?((?:^|\/)api\/.+?)(?:\/index)?)\.[jt]s$/;
const MOUNT = /^(use|mount|nest|scope|group|@Controller|\w*prefix|\w*mapping)$/i;
const LIKELY = /hook|callback|bot|update|messag|event|incoming/i;

/** What a bot's code shows without being run. Each is a guess, to be tried against what the bot does. */
export class SourceFacts {
  /** Every word, in capitals. Settings classes and schemas name a variable in ways that no pattern covers. */
  readonly words = new Set<string>();
  /** The variables that it plainly reads. */
  readonly variables = new Set<string>();

  constructor(private readonly project: Project) {
    for (const { text } of project.sources) {
      for (const [word] of text.matchAll(NAME))
        if (word.includes('_') || word === word.toUpperCase()) this.words.add(word.toUpperCase());
      for (const [, name = ''] of text.matchAll(VARIABLE_READ)) this.variables.add(name);
    }
  }

  includes(pattern: RegExp): boolean {
    return this.project.sources.some(({ text }) => pattern.test(text));
  }

  /** As in getenv("NAME", "a"), getenv("NAME") or "a", and env.NAME ?? "a". */
  hasFallbackFor(variable: string): boolean {
    return this.includes(new RegExp(`\\b${variable}(["']\\s*,|["'\\])]*\\s*(\\|\\||\\?\\?|or\\b))`));
  }

  /** What the first group of a global pattern finds, in all files. */
  captures(pattern: RegExp): string[] {
    return this.project.sources.flatMap(({ text }) =>
      Array.from(text.matchAll(pattern), ([, found = '']) => found),
    );
  }

  /** The text or the long number that the code gives to a constant, whose name is tested as a variable's would be spelt. */
  constant(name: RegExp): string | undefined {
    for (const { text } of this.project.sources)
      for (const [, key = '', quoted, value = quoted ?? ''] of text.matchAll(LITERAL))
        if (
          name.test(key.replace(/([a-z])([A-Z])/g, '$1_$2').toUpperCase()) &&
          !name.test(value.toUpperCase().replace('.', '_'))
        )
          return value;
    return undefined;
  }

  /** The paths that it may serve, those first that look like a webhook's. */
  paths({ onlyPosted = false } = {}): string[] {
    const routes = this.project.sources.flatMap(routesIn);
    const mounts = [...new Set(routes.filter(({ call }) => MOUNT.test(call)).map(({ path }) => path))].slice(
      0,
      MAX_PATHS,
    );
    const own = routes.filter(({ isPosted }) => isPosted || !onlyPosted).slice(0, 10 * MAX_PATHS);
    const paths = own.flatMap(({ path }) => [
      path,
      ...mounts.filter((mount) => mount !== path).map((mount) => mount.replace(/\/$/, '') + path),
    ]);
    const score = (path: string) =>
      Number(LIKELY.test(path)) * 2 + Number(own.some((each) => each.path === path));
    return [...new Set(paths)]
      .map((path) => ({ path, rank: score(path) }))
      .toSorted((a, b) => b.rank - a.rank)
      .slice(0, MAX_PATHS)
      .map(({ path }) => path);
  }
}

function routesIn({ path: file, text }: Source) {
  const [, appPath, apiPath] = FILE_ROUTE.exec(file) ?? [];
  const fromFile = appPath ?? apiPath?.replace(/^\/?/, '/');
  return [
    ...(fromFile ? [{ call: '', path: fromFile, isPosted: true }] : []),
    ...Array.from(text.matchAll(ROUTE), ([, call = '', method = '', path = '', rest = '']) => ({
      call,
      path,
      isPosted: /post/i.test(call + method) || /POST|webhook/.test(rest),
    })),
    ...Array.from(text.matchAll(BARE_ROUTE), ([, call = '', path = '']) => ({
      call,
      path: `/${path}`,
      isPosted: call === '@Post',
    })),
  ];
}
