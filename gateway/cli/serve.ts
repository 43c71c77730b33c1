import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { InvalidArgumentError, type Command } from 'commander';
import { chatUrlOf, createClient, type Client } from '../api/client.ts';
import type { GatewayEvent } from '../api/events.ts';
import { CONFIG_FILE } from '../config/file.ts';
import type { Config } from '../config/schema.ts';
import { describeProblem, problemOf } from '../core/errors.ts';
import { startGateway } from '../gateway.ts';
import { Rewinder } from '../runners/rewind/rewinder.ts';
import { urlOf } from '../store/endpoint.ts';
import { offerToAllow } from './allow.ts';
import { STOP_SIGNALS, stopSignal } from './exit.ts';
import { guessBot } from './no-config.ts';
import { tellParent } from './parent.ts';
import { readLine } from './terminal.ts';

const MAX_UNREAD_LOG_BYTES = 4 * 2 ** 20;

interface ServeOptions {
  port?: number;
  json?: boolean;
  start: boolean;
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
    .action(serve);
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Use a number up to 65535.');
  return Number(text);
}

async function serve({ port, json, start }: ServeOptions): Promise<void> {
  // A reader that goes away, as `head -1` does, must not take the gateway with it.
  for (const out of [process.stdout, process.stderr]) out.on('error', () => {});
  // The editor offers to write a config instead.
  const config = existsSync(CONFIG_FILE) || process.send ? undefined : await guessConfig();
  const starting = startGateway({
    workspaceFolder: process.cwd(),
    assetFolder: __dirname,
    config,
    port,
    log,
  });
  const askedToStop = once(stopSignal(STOP_SIGNALS), 'abort');
  const orphaned = once(process, 'disconnect');
  const gateway = await starting;

  const address = { url: urlOf(gateway.endpoint), token: gateway.endpoint.token };
  const { services } = gateway;
  const place = { workspaceFolder: process.cwd(), assetFolder: __dirname, log };
  const live = {
    ...gateway,
    place,
    address,
    client: createClient(address),
    workspace: services.workspace,
    state: services.core.ledger.state,
  };
  services.rewinds = new Rewinder(live, services);
  if (process.send) {
    // The parent follows the event stream, and has its own place for each bot's output.
    await tellParent({ type: 'listening', address });
  } else {
    const client = createClient(address);
    gateway.events.subscribe((event) => {
      if (event.type !== 'config' || !config) narrate(event);
      if (event.type === 'bot') void passAnswer(client, event.bot, event.prompt);
      if (event.type === 'connection-refused') offerToAllow(client, event.bot, event.host, config);
    });
  }
  if (json) console.log(JSON.stringify(address));
  else if (!process.send) console.log(`Chat in your browser: ${chatUrlOf(address)}\nPress Ctrl-C to stop.`);
  if (start) void gateway.startBots();

  // Another window may still be using the gateway of one that has closed.
  await Promise.race([askedToStop, orphaned.then(() => gateway.released())]);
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
