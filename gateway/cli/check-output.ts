import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeProblem, type Problem } from '../core/errors.ts';
import { countOf, printable } from '../core/wording.ts';
import { DRILL_IDS } from '../config/drill-ids.ts';
import { DRILLS } from '../runners/check/drills/index.ts';
import type { BotMap, CheckEvent, DrillResult, Subject } from '../runners/check/report.ts';
import {
  describeCoverage,
  describeFinding,
  describeProgress,
  paint,
  resultLine,
  tally,
} from '../runners/check/wording.ts';
import { describeNotSimulated } from '../driver/wording.ts';
import { writeJUnit, type JUnitCase } from '../runners/junit.ts';

const titleOf = ({ bot, platform }: Subject) => `${bot} on ${platform}`;
const OUTCOMES = { pass: 'passed', warn: 'passed', fail: 'failed', skipped: 'skipped' } as const;

const ORDER = [...DRILL_IDS.filter((id) => !(id in DRILLS)), ...Object.keys(DRILLS)];
/** Where a line cannot be replaced, progress is a new line this often. */
const PROGRESS_EVERY_MS = 5000;

/** Never overwrites: a saved scenario may have been edited since. */
function saveAsNew(folder: string, name: string, scenario: string): string {
  mkdirSync(folder, { recursive: true });
  const pathFor = (count: number) => join(folder, `${name}${count > 1 ? `-${count}` : ''}.chat.yaml`);
  let count = 1;
  while (existsSync(pathFor(count))) count++;
  writeFileSync(pathFor(count), scenario, { flag: 'wx' });
  return pathFor(count);
}

/** Shows a check as it goes, and keeps its results for the reports at the end. */
export class CheckOutput {
  readonly unjudged: (Subject & { problem: Problem })[] = [];
  readonly notSimulated: (Subject & { method: string; reason: string })[] = [];
  readonly notAllowed: (Subject & { hosts: string[] })[] = [];
  readonly maps: BotMap[] = [];
  private readonly suite: (Subject & { title: string; scenario: string })[] = [];
  private all: DrillResult[] = [];
  private progress?: { text: string; shownAt: number };

  constructor(private readonly stream: NodeJS.WriteStream) {}

  /** The findings, worst first, and then the rest in the order of the drills. */
  get results(): DrillResult[] {
    const rest = this.all
      .filter(({ finding }) => !finding)
      .toSorted((a, b) => ORDER.indexOf(a.id) - ORDER.indexOf(b.id));
    return [...this.all.filter(({ finding }) => finding), ...rest];
  }

  onEvent(event: CheckEvent): void {
    switch (event.type) {
      case 'control-started':
        this.print(`${titleOf(event)}`);
        return this.showPending('starting it');
      case 'control-passed':
        return this.print(`  ${printable(event.summary)}\n`);
      case 'drill-started':
        return this.showPending(this.progress?.text ?? event.id);
      case 'progress':
        return this.showProgress(`exploring: ${describeProgress(event.progress)}`);
      case 'explored':
        this.progress = undefined;
        this.maps.push(event.map);
        for (const path of event.suite)
          this.suite.push({ ...path, bot: event.map.bot, platform: event.map.platform });
        return undefined;
      case 'drill-ended': {
        const { result } = event;
        this.all = this.all.filter(
          (other) => other.finding || other.id !== result.id || titleOf(other) !== titleOf(result),
        );
        this.all.push(result);
        this.print(resultLine(result, this.stream));
        return this.showPending(this.progress?.text);
      }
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
      ...this.results.filter(isOwn).map(({ finding, reason }) => finding?.cure ?? reason),
    ];
    return (this.notAllowed.find(isOwn)?.hosts ?? []).filter((host) =>
      cures.some((cure) => cure.includes(`--allow ${host}`)),
    );
  }

  /** Makes way for a second check of the same subject. */
  forget(subject: Subject): void {
    const isOther = (each: Subject) => titleOf(each) !== titleOf(subject);
    for (const list of [
      this.unjudged,
      this.notSimulated,
      this.notAllowed,
      this.all,
      this.maps,
      this.suite,
    ] as Subject[][])
      list.splice(0, list.length, ...list.filter(isOther));
  }

  printFindings(): void {
    for (const { finding, verdict, id, reason, accepted, ...subject } of this.results) {
      if (!finding || accepted) continue;
      const heading = paint(verdict, `${verdict.toUpperCase()} ${id}`, this.stream);
      const body = `${printable(reason)}\n\n${describeFinding(finding)}`.replace(/^(?=.)/gm, '  ');
      this.print(`\n${heading} (${titleOf(subject)})\n${body}`);
    }
  }

  printTally(seconds: number): void {
    for (const map of this.maps)
      this.print(`\n${titleOf(map)}: ${printable(describeCoverage(map).join('\n  '))}`);
    if (this.results.length > 0) this.print(`\n${tally(this.results)} in ${seconds.toFixed(1)} s`);
  }

  saveScenarios(folder: string, variables = new Map<string, string>()): void {
    for (const { finding, bot, platform, id } of this.results) {
      if (finding) this.print(`Saved ${saveAsNew(folder, `${bot}-${platform}-${id}`, finding.scenario)}`);
    }
    if (this.results.some(({ finding }) => finding)) this.listVariables(variables);
  }

  savePaths(folder: string, variables = new Map<string, string>()): void {
    for (const { bot, platform, title, scenario } of this.suite) {
      const words = (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['path']).slice(-4).join('-');
      saveAsNew(folder, `${bot}-${platform}-${[...words].slice(0, 40).join('')}`, scenario);
    }
    this.print(`Saved ${countOf(this.suite.length, 'path')} in ${folder}`);
    this.listVariables(variables);
  }

  private listVariables(variables: Map<string, string>): void {
    if (variables.size === 0) return;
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
    return {
      drills,
      maps: this.maps,
      notJudged: this.unjudged,
      notSimulated: this.notSimulated,
      notAllowed: this.notAllowed,
    };
  }

  private print(text: string): void {
    this.showPending();
    this.stream.write(`${text}\n`);
  }

  private showProgress(text: string): void {
    const { shownAt = Date.now() } = this.progress ?? {};
    const isDue = !this.stream.isTTY && Date.now() - shownAt >= PROGRESS_EVERY_MS;
    this.progress = { text, shownAt: isDue ? Date.now() : shownAt };
    if (isDue) this.print(`  …       ${text}`);
    else this.showPending(text);
  }

  /** On a terminal, the line that the next result replaces. */
  private showPending(what?: string): void {
    if (this.stream.isTTY) this.stream.write(`\r\u001B[K${what ? `  …       ${what}` : ''}`);
  }
}
