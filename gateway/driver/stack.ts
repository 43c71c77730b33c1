import { isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const FAILED_TURN = String.raw`\[Threadlab\] Turn`;
/** The line that names an error. A logger may have put its own words first. */
const ERROR_LINE = new RegExp(
  String.raw`\b(?:[a-z_]\w*\.)*(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?:: .*|$)|^\w+(?:\.\w+)+\.[A-Z]\w*: .*|^panic: .*|panicked at .*|^${FAILED_TURN}.*`,
);
const PYTHON_FRAME = /^\s+File "(.+)", line (\d+)/;
/** Node's, the head of its uncaught error, Go's and Rust's. */
const FRAME =
  /(?:^\s+at (?:.*? \(|async )?|^|^\t|panicked at )((?:file:\/\/(?:\/[A-Za-z]:)?|\/|[A-Za-z]:\\|src\/)[^:]*\.\w+):(\d+)/;
/** The field in which a logger's JSON has a stack on one line. */
const LOGGED_STACK = /"(?:stack(?:_?trace)?|exc_info|exception|traceback)": ?"((?:[^"\\]|\\.)*)/i;
const INSTALLED = /(^|[/\\])(node_modules|site-packages|dist-packages|vendor|\.venv|\.cargo)[/\\]/;

type Location = { file: string; line: number };

/** An error that the bot printed. */
export interface PrintedError {
  /** Such as "TypeError: x is not a function". */
  message: string;
  /** Where in the output it begins. */
  index: number;
  location?: Location;
  /** It came with a stack, so it was thrown, and is no mere remark. */
  hasStack: boolean;
}

export const loggedStackIn = (line: string) =>
  LOGGED_STACK.exec(line)?.[1]
    ?.replace(/\\(["\\n])/g, (_, letter) => (letter === 'n' ? '\n' : letter))
    .split('\n');

/** The first error in a bot's output. `folder` is the owner's. */
export function findError(output: string[], folder: string): PrintedError | undefined {
  const plain = plainError(output, folder);
  if (plain?.hasStack) return plain;
  for (const [index, line] of output.entries()) {
    const logged = plainError(loggedStackIn(line) ?? [], folder);
    if (logged?.hasStack) return { ...logged, index };
  }
  return plain;
}

function plainError(output: string[], folder: string): PrintedError | undefined {
  const traceback = output.findIndex((line) => line.startsWith('Traceback (most recent call last)'));
  if (traceback >= 0) return pythonError(output, traceback, folder);
  const isNamed = (line: string) => ERROR_LINE.test(line) && !/^\s+(at|throw|return|const|if) /.test(line);
  const hasFrameAfter = (at: number) =>
    FRAME.test(output[at + 1] ?? '') || /^\s+at /.test(output[at + 1] ?? '');
  const thrown = output.findIndex((line, at) => isNamed(line) && hasFrameAfter(at));
  const index = thrown >= 0 ? thrown : output.findIndex(isNamed);
  if (index < 0) return undefined;
  const [after, before] = [output.slice(index), output.slice(0, index).toReversed()];
  return {
    message: ERROR_LINE.exec(output[index]!)![0],
    index,
    location: ownFrames([...after, ...before], FRAME, folder)[0],
    hasStack: after.some((line) => /^\s+at /.test(line) || FRAME.test(line)),
  };
}

/** Python lists the innermost frame last, and names the error after it. */
function pythonError(output: string[], index: number, folder: string): PrintedError {
  const end = output.findIndex((line, at) => at > index && /^\S/.test(line));
  const frames = output.slice(index, end < 0 ? undefined : end);
  const location = ownFrames(frames, PYTHON_FRAME, folder).at(-1);
  // An error in a library's own code is often raised again as another, which has the bot's frames.
  const next = location ? undefined : findError(output.slice(index + frames.length + 1), folder);
  if (next?.location) return { ...next, index };
  return { message: output[end] ?? 'an exception', index, location, hasStack: true };
}

function ownFrames(lines: string[], pattern: RegExp, folder: string): Location[] {
  return lines.flatMap((text) => {
    const [, path, line] = pattern.exec(text) ?? [];
    if (!path || path.startsWith('<')) return [];
    const file = relative(
      folder,
      resolve(folder, URL.canParse(path) && path.startsWith('file:') ? fileURLToPath(path) : path),
    );
    const isOwn = !file.startsWith('..') && !isAbsolute(file) && !INSTALLED.test(file);
    return isOwn ? [{ file: file.replaceAll(sep, '/'), line: Number(line) }] : [];
  });
}

/** An error's words without the ids, values and offsets that differ from one user to the next. */
export const gistOf = (message: string) =>
  message
    .replace(/(?<=(?:can't parse entities|KeyError|ValueError|SyntaxError|JSONDecodeError)):.*/i, '')
    .replace(/-?\d+/g, 'N')
    .slice(0, 120);
