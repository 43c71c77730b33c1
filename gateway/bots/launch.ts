import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { npmRunPathEnv } from 'npm-run-path';
import { parse } from 'shell-quote';
import {
  accessSetting,
  fillPlaceholders,
  placeholdersIn,
  withPlaceholders,
  type BotAccess,
} from '../config/placeholders.ts';
import { CONFIG_FILE } from '../config/file.ts';
import type { BotConfig } from '../config/schema.ts';
import { fail, refuse } from '../core/errors.ts';
import type { Routing } from '../network/hosts.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { isIsolated } from './isolation.ts';
import { allowedOf, type BotNetwork } from './network/bot-network.ts';
import type { OwnPorts } from './own-ports.ts';
import { keepingPythonLoader, writePythonLoader } from './python/loader.ts';
import type { ProjectCopy } from './copy/project-copy.ts';
import { withRedirect } from './redirect/environment.ts';
import type { Redirect } from './redirect/settings.ts';
import { writeRedirectFiles } from './redirect-files.ts';
import { findRuntime, hasPreload } from './runtime.ts';
import type { Debug } from './status.ts';

/** Left alone, these tools call home at each start, and wait long before they give up on a refusal. */
const QUIET_TOOLS = {
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  npm_config_fetch_retries: '0',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  PIP_RETRIES: '0',
  DENO_NO_UPDATE_CHECK: '1',
  CHECKPOINT_DISABLE: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  DO_NOT_TRACK: '1',
};

/** The npx that started Threadlab hands down its options. A bot's own npx would obey them, and install Threadlab again. */
const WITHOUT_NPX_OPTIONS = {
  npm_config_package: undefined,
  npm_config_call: undefined,
  npm_config_yes: undefined,
};

/** All that is needed to run a bot's process. */
export interface Launch {
  /** A shell command; or, with `nodeArgs`, the Node program that hosts a handler. */
  command: string;
  nodeArgs?: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface LaunchContext {
  workspaceFolder: string;
  /** Where the built preload and handler host are. */
  assetFolder: string;
  dataFolder: string;
  isThrowaway: boolean;
  port: number;
  monitor: Redirect['monitor'];
  leadPath?: string;
  /** For the platforms that the bot speaks itself. */
  access: BotAccess;
  routing: Routing;
  network: BotNetwork;
  debug?: Debug;
  ownPorts?: OwnPorts;
  /** Absent for a bot that runs in place. */
  copy?: ProjectCopy;
}

export function planLaunch(bot: BotConfig, context: LaunchContext): Launch {
  const { workspaceFolder, assetFolder, dataFolder, port, access, network, debug, copy } = context;
  const folder = resolve(workspaceFolder, bot.cwd ?? '.');
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) refuseMissing(bot, 'cwd', folder);
  const cwd = copy?.pathOf(folder) ?? folder;

  const fill = (text: string) => fillPlaceholders(text, access);
  const own = Object.fromEntries(Object.entries(bot.env).map(([name, value]) => [name, fill(value)]));
  // In the editor the gateway is Electron acting as Node. Python holds its output back unless told.
  const inherited = {
    PYTHONUNBUFFERED: '1',
    // On Windows it would write to a pipe in the system's code page, and fail at the first emoji.
    ...(process.platform === 'win32' && { PYTHONIOENCODING: 'utf-8' }),
    ...QUIET_TOOLS,
    ...process.env,
    ...WITHOUT_NPX_OPTIONS,
    ELECTRON_RUN_AS_NODE: undefined,
  };
  const runtime = bot.command === undefined ? 'node' : findRuntime(bot.command, cwd);
  const isHeld = needsNamespace(runtime) || (hasPreload(runtime) && network.holdsPreloaded);
  const namespace = isHeld && typeof network.namespace === 'object' ? network.namespace : undefined;
  const target = {
    port,
    monitor: context.monitor,
    leadPath: context.leadPath,
    ...context.routing,
    proxy: {
      port: network.proxy.port,
      password: network.proxy.password,
      isInNamespace: namespace !== undefined,
    },
    allow: allowedOf(bot),
    isDebugging: debug !== undefined,
    runFolder: context.isThrowaway ? dataFolder : undefined,
    // In a namespace every port is the bot's own already.
    portsFolder: namespace ? undefined : context.ownPorts?.folder,
    files: copy?.settings(folder),
  };
  const redirect = writeRedirectFiles(dataFolder, bot.name, join(assetFolder, 'preload.cjs'), target, {
    authority: network.authority.certificate,
    env: { ...inherited, ...own },
  });
  writePythonLoader(redirect, assetFolder);
  network.publishIntercepts(redirect.interceptsPath);
  const env = withRedirect(
    npmRunPathEnv({
      cwd,
      env: withDebugger(
        copy?.environment({ ...inherited, ...own }, folder) ?? { ...inherited, ...own },
        debug,
      ),
      addExecPath: false,
    }),
    redirect,
  );

  if (bot.handler) {
    const module = resolve(workspaceFolder, bot.handler);
    if (!statSync(module, { throwIfNoEntry: false })?.isFile()) refuseMissing(bot, 'handler', module);
    // The host runs on the gateway's own Node. Electron may ignore NODE_OPTIONS, so preloads are named again.
    const attaching = parse(debug?.env.NODE_OPTIONS ?? '', (name) => `$${name}`).filter(
      (word) => typeof word === 'string',
    );
    const nodeArgs = [
      '--require',
      redirect.loaderPath,
      ...attaching,
      join(assetFolder, 'host.cjs'),
      copy?.pathOf(module) ?? module,
    ];
    return { command: process.execPath, nodeArgs, cwd, env: { ...env, ELECTRON_RUN_AS_NODE: '1' } };
  }
  const command = bot.command ?? refuseUnmanaged(bot);
  requireForeground(bot, runtime);
  const filled = keepingPythonLoader(fill(copy?.relocate(command) ?? command));
  // A setup command calls no platform, so it may run where a bot could not.
  if (command !== bot.setup) requireAttachable(bot, runtime, obstacleOf(runtime, network));
  // Bun reads this one. Node would start more slowly for it.
  if (!hasPreload(runtime)) env.NODE_EXTRA_CA_CERTS = redirect.proxy.bundlePath;
  return { command: namespace?.wrap(filled) ?? filled, cwd, env };
}

/** Why nothing would hold a bot on that runtime, if nothing would. */
function obstacleOf(runtime: string | undefined, { namespace }: BotNetwork): string | undefined {
  if (hasPreload(runtime)) return undefined;
  if (!needsNamespace(runtime)) return 'its daemon runs it outside any network namespace';
  return typeof namespace === 'object' ? undefined : (namespace ?? 'it has no network namespace');
}

export const runtimeOf = ({ command, cwd = '.' }: BotConfig, workspaceFolder: string) =>
  command === undefined ? 'node' : findRuntime(command, resolve(workspaceFolder, cwd));

export const runsInNamespace = (bot: BotConfig, workspaceFolder: string) =>
  [bot.command, bot.setup].some((command) => needsNamespace(runtimeOf({ ...bot, command }, workspaceFolder)));

const needsNamespace = (runtime?: string) => !hasPreload(runtime) && runtime !== 'docker';

function withDebugger(env: NodeJS.ProcessEnv, debug?: Debug): NodeJS.ProcessEnv {
  if (!debug) return env;
  return { ...env, ...debug.env, NODE_OPTIONS: [env.NODE_OPTIONS, debug.env.NODE_OPTIONS].join(' ').trim() };
}

export function requireDebuggable(bot: BotConfig, workspaceFolder: string): void {
  const runtime = runtimeOf(bot, workspaceFolder) ?? 'node';
  if (runtime === 'node' || runtime === 'python') return;
  refuse(
    `${bot.name} runs on ${runtime}, and Threadlab attaches a debugger only to Node and Python.`,
    `Remove its "command" from ${CONFIG_FILE}, and start it by hand under its own debugger.`,
  );
}

function refuseMissing({ name }: BotConfig, setting: string, path: string): never {
  return fail(
    'bot_failed',
    `${name} was not started: there is no ${path}.`,
    `Correct "${setting}" in ${CONFIG_FILE}.`,
  );
}

export function refuseUnmanaged({ name }: BotConfig): never {
  return fail(
    'bot_not_managed',
    `${name} has no command, so Threadlab cannot start or stop it.`,
    `Do that by hand, or add "command" in ${CONFIG_FILE}.`,
  );
}

function requireForeground(bot: BotConfig, runtime?: string): void {
  if (runtime === 'pm2' || runtime === 'forever') {
    const cause = `${bot.name} was not started: ${runtime} would hand it to a daemon, which Threadlab cannot stop.`;
    fail(
      'bot_failed',
      cause,
      `Run it in the foreground: set "command" in ${CONFIG_FILE} to "node" and the bot’s file.`,
    );
  }
}

/** `obstacle` says why the bot has no network namespace, if it has none. */
function requireAttachable(bot: BotConfig, runtime: string | undefined, obstacle?: string): void {
  const cause = isIsolated(runtime)
    ? 'its command or a package script drops Threadlab’s preload'
    : runtime && `it runs on ${runtime}`;
  const notStarted = `${bot.name} was not started: ${cause ?? 'its command does not tell what it runs on'}`;
  const keepPreload =
    isIsolated(runtime) &&
    `Set NODE_OPTIONS or PYTHONPATH only through "env" in ${CONFIG_FILE}, and run Python without -I, -E or -S.`;
  const needsPreload = bot.platforms.find((name) => !withPlaceholders([name]));
  if (needsPreload && runtime && runtime !== 'node')
    fail(
      'bot_failed',
      `${notStarted}, ${keepPreload ? 'so' : 'where'} Threadlab cannot keep it from the real ${PLATFORMS[needsPreload].app}.`,
      keepPreload || 'Run it on Node.',
    );
  const given = new Set([bot.command ?? '', ...Object.values(bot.env)].flatMap(placeholdersIn));
  const platform = bot.platforms.find((name) => !given.has(`${name}.apiRoot`));
  // A container gets none of the proxy's variables, and Node and aiogram ignore them, so "open" would lead to the real platform.
  const canBeOpen = runtime !== 'docker' && !keepPreload;
  if (!obstacle || !platform || (canBeOpen && bot.network === 'open')) return;
  const ways = [
    !runtime && 'If it runs on Node, name "node" in its command.',
    keepPreload ||
      (withPlaceholders([platform]) &&
        `Have the bot read its API address and token from the environment, and pass them in ${CONFIG_FILE}: ${accessSetting(platform)}.`),
    canBeOpen && 'Or, if it obeys HTTPS_PROXY, set "network": "open".',
  ];
  fail(
    'bot_failed',
    `${notStarted}, and ${obstacle}, so Threadlab cannot keep it from the real ${PLATFORMS[platform].app}.`,
    ways.filter(Boolean).join(' '),
  );
}
