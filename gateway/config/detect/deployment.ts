import { posix } from 'node:path';
import { DockerfileParser, type JSONInstruction } from 'dockerfile-ast';
import { quote } from 'shell-quote';
import { best, type Project } from './project.ts';

/** The command with which a host runs the bot. */
export interface Deployed {
  command: string;
  origin: string;
}

const CHORE = /^(release|beat|scheduler|clock|migrat\w+|celery\w*)$/;
const NAMED_FILE = /(?<=^|\s)[\w./-]+\.([cm]?[jt]s|py|sh|rb|php|jar)(?=\s|$)|^\.?\/\S+/g;
/** Variables, assignments and single quotes, which the shell of Windows does not know. */
const NEEDS_SH = /[$']|^\w+=/;

/** Those of a Procfile and a Dockerfile. One that names a file that only the image has is left out. */
export function deployedCommands(project: Project): Deployed[] {
  const commands = { Procfile: fromProcfile(project), Dockerfile: fromDockerfile(project) };
  return Object.entries(commands).flatMap(([origin, command]) =>
    command &&
    !(process.platform === 'win32' && NEEDS_SH.test(command)) &&
    (command.match(NAMED_FILE) ?? []).every((path) => project.has(path))
      ? { command, origin }
      : [],
  );
}

function fromProcfile(project: Project): string | undefined {
  const lines = project.read('Procfile').matchAll(/^[ \t]*([\w-]+)[ \t]*:[ \t]*(\S.*)$/gm);
  return best(
    Array.from(lines, ([, type = '', command = '']) => ({ type, command: command.trim() })).filter(
      ({ type }) => !CHORE.test(type),
    ),
    ({ command }) => !/\b(celery|rq|sidekiq)\b/.test(command),
    ({ type }) => /bot/i.test(type),
    ({ command }) => /bot/i.test(command),
  )?.command;
}

function fromDockerfile(project: Project): string | undefined {
  const all = DockerfileParser.parse(project.read('Dockerfile')).getInstructions();
  const stage = all.slice(all.findLastIndex((each) => each.getKeyword() === 'FROM') + 1);
  const last = (keyword: string) => stage.findLast((each) => each.getKeyword() === keyword);
  const [entrypoint = [], cmd = []] = ['ENTRYPOINT', 'CMD'].map((keyword) => {
    const instruction = last(keyword) as JSONInstruction | undefined;
    if (!instruction?.getClosingBracket()) return instruction?.getArguments().map((word) => word.getValue());
    const words = instruction.getJSONStrings().map((word) => word.getJSONValue().replace(/\\(["\\])/g, '$1'));
    if (words[0]?.endsWith('sh') && words[1] === '-c') return words.slice(2, 3);
    return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote([word])));
  });
  // An init program or a script that prepares the container only passes the command on.
  const isWrapper = cmd.length > 0 && /(tini|dumb-init|entrypoint\S*)( --)?$/.test(entrypoint.join(' '));
  const workdir = posix.join(last('WORKDIR')?.getArgumentsContent() ?? '/app', '/');
  return [...(isWrapper ? [] : entrypoint), ...cmd]
    .join(' ')
    .split(' ')
    .map((word) => (word.startsWith(workdir) ? `./${word.slice(workdir.length)}` : word))
    .join(' ')
    .replace(/^(exec )?(\S*\/bin\/(?=python|node|gunicorn|uvicorn))?/, '');
}
