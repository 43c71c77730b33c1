import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeProblem, type Problem } from '../core/errors.ts';
import { printable } from '../core/wording.ts';
import type { CheckEvent, DrillResult, Subject } from '../runners/check/report.ts';
import { describeFinding, paint, resultLine, tally } from '../runners/check/wording.ts';
import { describeNotSimulated } from '../driver/wording.ts';
import { writeJUnit, type JUnitCase } from '../runners/junit.ts';

const titleOf = ({ bot, platform }: Subject) => `${bot} on ${platform}`;
const OUTCOMES = { pass: 'passed', warn: 'passed', fail: 'failed', skipped: 'skipped' } as const;

/** Shows a check as it goes, and keeps its results for the reports at the end. */
export class CheckOutput {
  readonly unjudged: (Subject & { problem: Problem })[] = [];
  private readonly notSimulated: (Subject & { method: string; reason: string })[] = [];
  readonly notAllowed: (Subject & { hosts: string[] })[] = [];
  private readonly byDrill = new Map<string, DrillResult>();

  constructor(private readonly stream: NodeJS.WriteStream) {}

  get results(): DrillResult[] {
    return [...this.byDrill.values()];
  }

  onEvent(event: CheckEvent): void {
    switch (event.type) {
      case 'control-started':
        this.print(`${titleOf(event)}`);
        return this.showPending('starting it');
      case 'control-passed':
        return this.print(`  ${printable(event.summary)}\n`);
      case 'drill-started':
        return this.showPending(event.id);
      case 'drill-ended':
        this.byDrill.set(`${titleOf(event.result)} ${event.result.id}`, event.result);
        return this.print(resultLine(event.result, this.stream));
      case 'not-simulated': {
        const { type: _, ...call } = event;
        this.notSimulated.push(call);
        return this.print(`  ${printable(describeNotSimulated(call))}`);
      }
      case 'not-allowed': {
        const { bot, platform, hosts, advice } = event;
        this.notAllowed.push({ bot, platform, hosts });
        const isTold = this.unjudged.some(
          (each) => titleOf(each) === titleOf(event) && each.problem.fix.includes('--allow'),
        );
        return isTold ? undefined : this.print(`  ${printable(advice)}`);
      }
      case 'not-judged':
        this.unjudged.push({ bot: event.bot, platform: event.platform, problem: event.problem });
        this.showPending();
        return console.error(
          `${titleOf(event)} was not judged. ${printable(describeProblem(event.problem))}\n`,
        );
    }
  }

  /** The refused hosts of a subject that was not judged, or whose findings may be due to them. */
  hostsThatHeldBack(subject: Subject): string[] {
    const isOwn = (each: Subject) => titleOf(each) === titleOf(subject);
    const cures = [
      ...this.unjudged.filter(isOwn).map(({ problem }) => problem.fix),
      ...this.results.filter(isOwn).map(({ finding }) => finding?.cure ?? ''),
    ];
    return (this.notAllowed.find(isOwn)?.hosts ?? []).filter((host) =>
      cures.some((cure) => cure.includes(`--allow ${host}`)),
    );
  }

  /** Makes way for a second check of the same subject. */
  forget(subject: Subject): void {
    const isOther = (each: Subject) => titleOf(each) !== titleOf(subject);
    for (const list of [this.unjudged, this.notSimulated, this.notAllowed] as Subject[][])
      list.splice(0, list.length, ...list.filter(isOther));
    for (const [key, result] of this.byDrill) if (!isOther(result)) this.byDrill.delete(key);
  }

  printFindings(): void {
    for (const { finding, verdict, id, reason, ...subject } of this.results) {
      if (!finding) continue;
      const heading = paint(verdict, `${verdict.toUpperCase()} ${id}`, this.stream);
      const body = `${printable(reason)}\n\n${describeFinding(finding)}`.replace(/^(?=.)/gm, '  ');
      this.print(`\n${heading} (${titleOf(subject)})\n${body}`);
    }
  }

  printTally(seconds: number): void {
    if (this.results.length > 0) this.print(`\n${tally(this.results)} in ${seconds.toFixed(1)} s`);
  }

  /** Never overwrites: a saved scenario may have been edited since. */
  saveScenarios(folder: string, variables = new Map<string, string>()): void {
    for (const { finding, bot, platform, id } of this.results) {
      if (!finding) continue;
      mkdirSync(folder, { recursive: true });
      const pathFor = (count: number) =>
        join(folder, `${bot}-${platform}-${id}${count > 1 ? `-${count}` : ''}.chat.yaml`);
      let count = 1;
      while (existsSync(pathFor(count))) count++;
      writeFileSync(pathFor(count), finding.scenario, { flag: 'wx' });
      this.print(`Saved ${pathFor(count)}`);
    }
    if (variables.size === 0 || !this.results.some(({ finding }) => finding)) return;
    const list = Array.from(variables, ([name, meaning]) => `\n  ${name}: ${meaning}`);
    this.print(`No secret was saved. To run a saved scenario, set these variables:${list.join('')}`);
  }

  writeJUnit(path: string): void {
    const drills = this.results.map(
      ({ id, verdict, reason, durationMs, finding, ...subject }): JUnitCase => ({
        suite: titleOf(subject),
        name: id,
        outcome: OUTCOMES[verdict],
        durationMs,
        message: reason,
        details: finding && `${verdict}: ${reason}\n\n${describeFinding(finding)}`,
      }),
    );
    const controls = this.unjudged.map(({ problem, ...subject }): JUnitCase => ({
      suite: titleOf(subject),
      name: 'control',
      outcome: 'error',
      durationMs: 0,
      message: problem.message,
      details: describeProblem(problem),
    }));
    const untested = this.notSimulated.map((call): JUnitCase => ({
      suite: titleOf(call),
      name: call.method,
      outcome: 'skipped',
      durationMs: 0,
      message: describeNotSimulated(call),
    }));
    writeJUnit(path, [...controls, ...drills, ...untested]);
  }

  toJSON(): object {
    const drills = this.results.map(({ finding, ...result }) => ({
      ...result,
      ...finding,
      conversations: undefined,
    }));
    return { drills, notJudged: this.unjudged, notSimulated: this.notSimulated, notAllowed: this.notAllowed };
  }

  private print(text: string): void {
    this.showPending();
    this.stream.write(`${text}\n`);
  }

  /** On a terminal, the line that the next result replaces. */
  private showPending(what?: string): void {
    if (this.stream.isTTY) this.stream.write(`\r\u001B[K${what ? `  …       ${what}` : ''}`);
  }
}
