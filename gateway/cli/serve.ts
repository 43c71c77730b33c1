import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { chatUrlOf, createClient, type Client } from '../api/client.ts';
import type { GatewayEvent } from '../api/events.ts';
import type { StepAnswer } from '../api/step-schemas.ts';
import { CONFIG_FILE } from '../config/file.ts';
import type { Config } from '../config/schema.ts';
import { describeProblem, problemOf } from '../core/errors.ts';
import { startGateway } from '../gateway.ts';
import { LiveSteps } from '../runners/live/live-steps.ts';
import { Rewinder } from '../runners/rewind/rewinder.ts';
import { addressOf } from '../store/endpoint.ts';
import { offerToAllow } from './allow.ts';
import { STOP_SIGNALS, stopSignal } from './exit.ts';
import { guessBot } from './no-config.ts';
import { tellParent } from './parent.ts';
import { ServedRunners } from './serve-runners.ts';
import { LIFETIMES, logToFile, stopBackground, untilUnused, type Lifetime } from './shell/background.ts';
import { readLine } from './terminal.ts';

const MAX_UNREAD_LOG_BYTES = 4 * 2 ** 20;

interface ServeOptions {
  port?: number;
  json?: boolean;
  start: boolean;
  background?: Lifetime;
}

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description(
      'start the bots of the threadlab.json in this folder, or without one, the bot that is found here',
    )
    .option('--port <number>', 'the port to listen on (default: the last one used, or a free one)', parsePort)
    .option('--json', 'print {"url","token"} as the first line, once listening')
    .option('--no-start', 'leave the bots stopped')
    .addOption(new Option('--background <until>').choices(LIFETIMES).hideHelp())
    .action(serve);
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Use a number up to 65535.');
  return Number(text);
}

async function serve({ port, json, start, background }: ServeOptions): Promise<void> {
  // A reader that goes away, as `head -1` does, must not take the gateway with it.
  for (const out of [process.stdout, process.stderr]) out.on('error', () => {});
  // The editor offers to write a config instead.
  const config = existsSync(CONFIG_FILE) || (process.send && !background) ? undefined : await guessConfig();
  if (!process.send) await stopBackground(process.cwd());
  const place = {
    workspaceFolder: process.cwd(),
    assetFolder: __dirname,
    log: background ? logToFile(process.cwd()) : log,
  };
  const stopping = new AbortController();
  const starting = startGateway({
    ...place,
    config,
    port,
    background: background && { isGuessed: config !== undefined },
    shell: {
      // Another shell can find the gateway a moment before its start has settled.
      perform: (request): Promise<StepAnswer> => starting.then(() => steps.perform(request)),
      // The route answers first.
      stop: background && (() => void setImmediate(() => stopping.abort())),
    },
  });
  const askedToStop = [stopSignal(STOP_SIGNALS), stopping.signal].map((signal) => once(signal, 'abort'));
  const gateway = await starting;

  const address = addressOf(gateway.endpoint);
  const [{ services }, client] = [gateway, createClient(address)];
  const { workspace, core } = services;
  const live = { ...gateway, place, address, client, workspace, state: core.ledger.state };
  services.rewinds = new Rewinder(live, services);
  services.runners = new ServedRunners({ ...live, assetFolder: __dirname });
  const steps: LiveSteps = new LiveSteps(live, config !== undefined);
  if (process.send) {
    // The parent follows the event stream, and has its own place for each bot's output.
    await tellParent({ type: 'listening', address });
  } else {
    gateway.events.subscribe((event) => {
      if (event.type !== 'config' || !config) narrate(event);
      if (event.type === 'bot') void passAnswer(client, event.bot, event.prompt);
      if (event.type === 'connection-refused') offerToAllow(client, event.bot, event.host, config);
    });
  }
  if (json) console.log(JSON.stringify(address));
  else if (!process.send) console.log(`Chat in your browser: ${chatUrlOf(address)}\nPress Ctrl-C to stop.`);
  if (start) void gateway.startBots();

  const lifetime = background ?? (process.send && 'orphaned');
  await Promise.race([...askedToStop, ...(lifetime ? [untilUnused(gateway, steps, lifetime)] : [])]);
  await gateway.close();
  process.exit(0);
}

async function guessConfig(): Promise<Config> {
  const { config } = await guessBot(process.cwd());
  return { ...config, bots: config.bots.map((bot) => ({ ...bot, heardOn: [] })) };
}

const asking = new Map<string, AbortController>();

/** While a bot waits at a prompt, the next line that is typed goes to it. */
async function passAnswer(client: Client, name: string, prompt: string | undefined): Promise<void> {
  asking.get(name)?.abort();
  if (prompt === undefined) return;
  const question = new AbortController();
  asking.set(name, question);
  const line = await readLine(question.signal);
  if (line !== undefined)
    await client('answerBot', { name, line }).catch((error: unknown) =>
      log(describeProblem(problemOf(error))),
    );
}

let unloggedLines = 0;

/** A pipe that nobody reads must not fill the gateway's memory. */
function log(text: string): void {
  if (process.stderr.writableLength > MAX_UNREAD_LOG_BYTES) return void unloggedLines++;
  const gap =
    unloggedLines > 0 ? `[Threadlab] ${unloggedLines} lines were left out: the log was not read.\n` : '';
  unloggedLines = 0;
  process.stderr.write(`${gap}${text}\n`);
}

function narrate(event: GatewayEvent): void {
  if (event.type === 'output') log(`[${event.bot}] ${event.line}`);
  if (event.type === 'config')
    log(event.problem ? describeProblem(event.problem) : 'The config was reloaded.');
  if (event.type !== 'bot') return;
  const asks = event.prompt === undefined ? '' : ` It asks: ${event.prompt}`;
  log(event.problem ? describeProblem(event.problem) : `${event.bot} is ${event.state}.${asks}`);
}
