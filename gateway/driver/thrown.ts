import { findError, loggedStackIn } from './stack.ts';

/** What only a stack has: Python's heading, which rich puts in a box, a frame of Node's or Java's, and Go's heading. */
const STACK =
  /Traceback \(most recent call last\)\W*$|(?:^\s|\s\s)at \S.*(?:\D:\d+:\d+\)?|\.\w+:\d+\))[ {,"}]*$|^goroutine \d+ \[running\]/;
/** Node gives these a stack too, though nothing was thrown. */
const REMARK = /^Trace\b|^\(node:\d+\) (?!Unhandled)/;
const KEPT_LINES = { before: 20, after: 200 };

/** Looks through a bot's output for the first error with a stack, and keeps only the lines around that. */
export class ThrownError {
  private readonly lines: string[] = [];
  private stackAt?: number;
  private isInRemark = false;

  onOutput(given: string): void {
    for (const line of loggedStackIn(given) ?? [given]) this.take(line);
  }

  /** Undefined if nothing was thrown. */
  get message(): string | undefined {
    const { lines, stackAt } = this;
    if (stackAt === undefined) return undefined;
    return findError(lines, '')?.message ?? (lines[stackAt - 1] ?? lines[stackAt]!).trim();
  }

  private take(line: string): void {
    const { lines } = this;
    if (/^\S/.test(line)) this.isInRemark = REMARK.test(line);
    if (this.isInRemark || lines.length >= KEPT_LINES.before + KEPT_LINES.after) return;
    lines.push(line);
    if (this.stackAt !== undefined) return;
    if (STACK.test(line)) this.stackAt = lines.length - 1;
    else if (lines.length > KEPT_LINES.before) lines.shift();
  }
}
