import { join } from 'node:path';
import { z } from 'zod';
import type { Deployed } from './deployment.ts';
import { asWord, best, isPlainPath, type Detection, type Project, type Source } from './project.ts';

const Table = z.record(z.string(), z.unknown()).catch({});
const Section = z.object({
  name: z.string().optional().catch(undefined),
  dependencies: z.union([z.array(z.string()), Table.transform((table) => Object.keys(table))]),
  scripts: Table,
});
const PyProject = z.object({
  project: Section.partial().optional(),
  tool: z.object({ poetry: Section.partial().optional(), uv: z.unknown().optional() }).optional(),
});

const IS_WINDOWS = process.platform === 'win32';
const PROGRAM =
  /(?<=^|&& |; )(?:(?:uv|poetry|pipenv) run (?:--[\w-]+ )*)?(python[\d.]*|gunicorn|uvicorn|hypercorn|flask)(?= )/g;
const STARTS = /__name__\s*==\s*['"]__main__|^(\w+\.)+(run|run_\w+|\w*polling)\(|^main\(\)/m;
const RECEIVES = /polling\(|run_webhook|getUpdates|run_app\(|\bapp\.run\(|uvicorn\.run\(/;
const WEB_APP = /^(\w+)(?:: *\w+)? *= *(Flask|FastAPI)\(/m;
const USUAL_NAME = /(^|\/)(__main__|bot|main|app|run|start|server)\.py$/;
const CHORE = /(^|\/)(setup|manage|noxfile|__init__)\.py$|^(scripts|tools|examples|alembic|migrations)\//;

/** As pip compares them. */
const nameOf = (requirement: string) =>
  /^\s*([a-z\d][\w.-]*)/i.exec(requirement)?.[1]?.toLowerCase().replace(/[_.]/g, '-') ?? [];

export function detectPython(project: Project, deployed: Deployed[]): Detection {
  const { project: standard, tool } = project.readToml('pyproject.toml', PyProject);
  const requirements = [
    ...(standard?.dependencies ?? []),
    ...(tool?.poetry?.dependencies ?? []),
    ...['requirements.txt', 'Pipfile'].flatMap((name) => project.read(name).split(/[\r\n]+/)),
  ];
  const known = { name: standard?.name ?? tool?.poetry?.name, dependencies: requirements.flatMap(nameOf) };

  const environment = best(
    project
      .list()
      .map(({ name }) => name)
      .filter((name) => isPlainPath(name) && project.has(`${name}/pyvenv.cfg`)),
    (name) => name === '.venv',
  );
  const manager =
    (project.has('uv.lock') && 'uv') ||
    ((project.has('poetry.lock') || tool?.poetry) && 'poetry') ||
    (project.has('Pipfile') && 'pipenv') ||
    (tool?.uv !== undefined && 'uv');
  // An environment that is there needs no manager, which might go to the network first.
  const python = environment
    ? asWord(join(environment, IS_WINDOWS ? 'Scripts' : 'bin', 'python'))
    : manager
      ? `${manager} run python`
      : IS_WINDOWS
        ? 'python'
        : 'python3';

  const hosted = deployed.find(({ command }) => command.search(PROGRAM) >= 0);
  if (hosted) {
    const command = hosted.command.replace(PROGRAM, (_, program: string) =>
      program.startsWith('python') ? python : `${python} -m ${program}`,
    );
    return { ...known, ...hosted, command };
  }

  const [, target] =
    best(
      Object.entries({ ...standard?.scripts, ...tool?.poetry?.scripts }).filter(
        ([name], _, all) => all.length === 1 || name === known.name || /bot|start|run|serve|main/.test(name),
      ),
      ([name]) => name === known.name,
    ) ?? [];
  const [, module, name] = /^([\w.]+):(\w+)$/.exec(String(target)) ?? [];
  if (module) {
    // The script itself exists only once the project is installed.
    const path = project.has('src') ? "sys.path.insert(0, 'src'); " : '';
    const command = `${python} -c "import sys; ${path}from ${module} import ${name}; sys.exit(${name}())"`;
    return { ...known, command, origin: 'pyproject.toml' };
  }

  const entry = findEntry(project);
  return entry ? { ...known, command: `${python} ${argumentsFor(entry)}`, origin: entry.path } : known;
}

function findEntry({ sources }: Project): Source | undefined {
  const modules = sources.filter(
    ({ path }) => path.endsWith('.py') && isPlainPath(path) && !CHORE.test(path),
  );
  const starts = ({ path, text }: Source) => STARTS.test(text) || path.endsWith('__main__.py');
  return best(
    modules.filter(
      (each) =>
        starts(each) || WEB_APP.test(each.text) || RECEIVES.test(each.text) || USUAL_NAME.test(each.path),
    ),
    (each) => starts(each) && (USUAL_NAME.test(each.path) || RECEIVES.test(each.text)),
    ({ text }) => RECEIVES.test(text) || WEB_APP.test(text),
    starts,
    ({ path }) => USUAL_NAME.test(path),
  );
}

function argumentsFor({ path, text }: Source): string {
  const module = path.replace(/(\/__main__)?\.py$/, '').replaceAll('/', '.');
  const [, app, framework] = (!STARTS.test(text) && WEB_APP.exec(text)) || [];
  if (framework === 'Flask') return `-m flask --app ${asWord(`${module}:${app}`)} run`;
  if (framework) return `-m uvicorn ${asWord(`${module}:${app}`)}`;
  // A file that imports from its own package can be run only as a module of that.
  const [top] = /^\w+(?=\/)/.exec(path) ?? [];
  const isInPackage = top && new RegExp(`^[ \\t]*(from \\.|(from|import) ${top}\\b)`, 'm').test(text);
  return isInPackage ? `-m ${asWord(module)}` : asWord(path);
}
