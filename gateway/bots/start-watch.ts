import { stripVTControlCharacters } from 'node:util';
import { maskForLog } from '../core/secrets.ts';
import type { BotProcess } from './bot-process.ts';
import { familyOf, HAS_PROC, isReadingInput, portsOf } from './proc.ts';
import type { NodeProcess, ProcessTree } from './process-monitor.ts';

const LOOK_EVERY_MS = 250;
/** A bot may offer a console while it connects, so a prompt is held against it only after this long with no work. */
const IDLE_MS = 2000;
/** Output that stops for this long at what looks like a question may be one. */
const PAUSE_MS = 500;
/** The system's table of sockets is slow to read, and most ports are reported without it. */
const SCAN_EVERY_MS = 1000;
const MAX_PROMPT_LENGTH = 200;

interface Prompt {
  text: string;
  asker?: NodeProcess;
}

export interface StartWatchHost {
  isConnected(): boolean;
  /** It waits at a prompt for which it has no answer, or with undefined, no longer does. */
  onPrompt(text: string | undefined): void;
  onPorts(): void;
}

/** Follows one run of a bot for the ports that it opens and the questions that it asks, and gives it its `input`. */
export class StartWatch {
  ports: number[] = [];
  /** The question that is open, even if the bot has other work. */
  prompt?: Prompt;
  /** Every line that it has been given. */
  readonly answers: string[] = [];
  private idleSince = 0;
  private answeredAt = -Infinity;
  private isReported = false;
  private isClosed = false;
  private readonly timer = setInterval(() => void this.look(), LOOK_EVERY_MS).unref();
  private readonly startedAt = performance.now();
  private scan = { at: performance.now(), ports: [] as number[] };
  private readonly lines: string[];

  constructor(
    private readonly process: BotProcess,
    private readonly tree: ProcessTree,
    input: string[],
    private readonly startTimeoutMs: number,
    private readonly host: StartWatchHost,
  ) {
    this.lines = [...input];
    tree.events.subscribe(({ type }) => {
      if (type === 'listening' || type === 'prompting' || type === 'left') void this.look();
    });
  }

  answer(line: string): void {
    const asker = this.prompt?.asker;
    this.answers.push(line);
    // A terminal would show the end of the answer's line, so the next question is on one of its own.
    this.process.lastOutput.isUnfinished = false;
    this.answeredAt = performance.now();
    if (asker) asker.prompt = undefined;
    if (asker?.typeLine) asker.typeLine(line);
    else this.process.typeLine(line);
    this.setPrompt(undefined);
  }

  /** Reports the open question, whatever else the bot is doing. */
  report(): void {
    this.isReported = true;
    this.host.onPrompt(this.prompt?.text);
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.timer);
    this.tree.ownPorts?.close();
  }

  private async look(): Promise<void> {
    const { process, tree, host } = this;
    if (this.isClosed || process.isStopping) return;
    const processes = [...tree.processes];
    // Only a start is followed through the system, which costs more than a preload's reports.
    const isStarting =
      !host.isConnected() || (!tree.hasBot && performance.now() - this.startedAt < this.startTimeoutMs);
    const family = isStarting && process.pid ? familyOf(process.pid) : [];
    const reported = processes.flatMap(({ ports }) => ports);
    const unreported = family.filter(
      (pid) => !processes.some((each) => each.pid === pid && each.ports.length > 0),
    );
    if (isStarting && performance.now() - this.scan.at >= SCAN_EVERY_MS)
      this.scan = { ports: portsOf(unreported), at: performance.now() };
    const ports = [
      ...new Set([
        ...reported,
        ...this.scan.ports.map((port) => tree.ownPorts?.askedOf(port) ?? port),
        ...tree.namespacePorts,
      ]),
    ];
    if (ports.length > 0 && String(ports) !== String(this.ports)) {
      this.ports = ports;
      tree.ownPorts?.onListening();
      host.onPorts();
    }

    this.setPrompt(this.findPrompt(processes, family));
    const { prompt } = this;
    if (!prompt || this.isReported) return;
    if (this.lines.length > 0) return this.answer(this.lines.shift()!);
    if (prompt.asker && !host.isConnected() && !family.some((pid) => isReadingInput(pid, family[0]!))) {
      await tree.refresh();
      if (prompt.asker.tasks.some(({ kind }) => kind === 'call' || kind === 'wait'))
        this.idleSince = performance.now();
    }
    if (
      this.isClosed ||
      prompt !== this.prompt ||
      this.isReported ||
      performance.now() - this.idleSince < IDLE_MS
    )
      return;
    this.report();
  }

  private findPrompt(processes: NodeProcess[], family: number[]): Prompt | undefined {
    const { text, isUnfinished, at } = this.process.lastOutput;
    const lastWords = text.trim();
    const asker = processes.find(({ prompt }) => prompt !== undefined);
    if (asker) return { text: asker.prompt?.trim() || lastWords, asker };
    const now = performance.now();
    if (this.host.isConnected() || now - Math.max(at, this.answeredAt) < PAUSE_MS) return undefined;
    if (family.some((pid) => isReadingInput(pid, family[0]!))) return { text: lastWords };
    // A launcher may follow the input too, but it is never the newest process.
    const newest = processes.at(-1);
    const mayRead = newest ? newest.typeLine : !HAS_PROC;
    const isQuestion =
      at > this.answeredAt && (isUnfinished || /[:?>]$|^\W*(enter|type|choose|select)\b/i.test(lastWords));
    return mayRead && isQuestion ? { text: lastWords, asker: newest } : undefined;
  }

  private setPrompt(found: Prompt | undefined): void {
    const text =
      found &&
      maskForLog(stripVTControlCharacters(found.text).replace(/\s+/g, ' ').trim()).slice(-MAX_PROMPT_LENGTH);
    if (text === this.prompt?.text) return;
    this.prompt = text === undefined ? undefined : { ...found, text };
    this.idleSince = performance.now();
    if (this.isReported) this.host.onPrompt(undefined);
    this.isReported = false;
  }
}
