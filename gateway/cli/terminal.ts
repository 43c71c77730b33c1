import { createInterface, type Interface } from 'node:readline';
import PQueue from 'p-queue';
import { printable } from '../core/wording.ts';

/** Time for lines that were piped in to be read. A pipe that stays open and empty is nobody's keyboard. */
const PIPE_WAIT_MS = 200;

const typed: string[] = [];
let reader: Interface | undefined;
let hasEnded = false;

/** The next line of the standard input, which is read only while something waits for one. */
export function readLine(signal: AbortSignal): Promise<string | undefined> {
  if (typed.length > 0 || hasEnded || signal.aborted)
    return Promise.resolve(signal.aborted ? undefined : typed.shift());
  const lines = (reader ??= createInterface({ input: process.stdin, terminal: false })
    .on('line', (line) => typed.push(line))
    .on('close', () => (hasEnded = true)));
  return new Promise((resolve) => {
    function finish(): void {
      lines.off('line', finish).off('close', finish);
      signal.removeEventListener('abort', finish);
      if (!hasEnded && lines.listenerCount('line') === 1) lines.pause();
      resolve(signal.aborted ? undefined : typed.shift());
    }
    lines.on('line', finish).on('close', finish).resume();
    signal.addEventListener('abort', finish);
  });
}

/** A check starts a bot many times, and a person should answer each question once. */
const answers = new Map<string, string[]>();
/** Runs that are side by side ask in turn, so all but the first find the answer known. */
const askers = new PQueue({ concurrency: 1 });

/** Has the person at the terminal answer a bot's prompt. `earlier` counts the times that this run has asked it. */
export const askInTerminal: typeof ask = (...question) => askers.add(() => ask(...question));

async function ask(
  bot: string,
  prompt: string,
  earlier: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  const known = answers.get(`${bot} ${prompt}`) ?? [];
  if (earlier < known.length) return known[earlier];
  if (signal.aborted) return undefined;
  const { isTTY } = process.stdin;
  if (isTTY) process.stderr.write(`\n${bot} asks: ${printable(prompt)} `);
  const line = await readLine(isTTY ? signal : AbortSignal.any([signal, AbortSignal.timeout(PIPE_WAIT_MS)]));
  if (line !== undefined) answers.set(`${bot} ${prompt}`, [...known, line]);
  return line;
}

const told = new Set<string>();

/** Each start of a bot finds the same things, which are worth saying once. */
export function tellOnce(note: string): void {
  const gist = note.replace(/\d+/g, '');
  if (!told.has(gist)) console.error(`${process.stderr.isTTY ? '\r\u001B[K' : ''}${printable(note)}`);
  told.add(gist);
}
