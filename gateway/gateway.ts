import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { restoreAddedUsers } from './actions/new-user.ts';
import type { Services } from './actions/route.ts';
import { EventStream } from './api/event-stream.ts';
import type { GatewayEvent } from './api/events.ts';
import { pagePlugin } from './api/page.ts';
import { apiPlugin } from './api/plugin.ts';
import { createServer, listen } from './api/server.ts';
import type { BotHost } from './bots/bot.ts';
import { BotProcess, Watchdogs } from './bots/bot-process.ts';
import { BotClocks } from './bots/clock/bot-clocks.ts';
import { BotFiles } from './bots/copy/bot-files.ts';
import { supplyMissingFile } from './bots/copy/missing-files.ts';
import { SetupCommands } from './bots/copy/setup.ts';
import { HandlerBots } from './bots/handlers/handler-bots.ts';
import { planLaunch, runtimeOf } from './bots/launch.ts';
import { BotNetworks } from './bots/network/bot-networks.ts';
import { OwnPorts, type PortMode } from './bots/own-ports.ts';
import { ProcessMonitor } from './bots/process-monitor.ts';
import { hasPreload } from './bots/runtime.ts';
import type { BotInspector } from './bots/status.ts';
import { Supervisor } from './bots/supervisor.ts';
import type { BotAccess } from './config/placeholders.ts';
import { speaksWire, type BotConfig, type Config } from './config/schema.ts';
import { learnSecretsOf } from './config/variables.ts';
import { Workspace } from './config/workspace.ts';
import { createCore } from './core/core.ts';
import { Emitter } from './core/events.ts';
import { Platform, type Happening } from './core/model.ts';
import type { Platforms } from './core/platform.ts';
import { maskForLog } from './core/secrets.ts';
import { PLATFORMS } from './platforms/registry.ts';
import { SERVERS } from './platforms/servers.ts';
import { followAccount, openListedChats } from './platforms/shared/listed-chats.ts';
import type { PlatformHost, WirePlatform } from './platforms/shared/wire-platform.ts';
import { claimDataFolder } from './store/data-folder.ts';
import { dataFolderOf, urlOf, type Endpoint } from './store/endpoint.ts';
import { FileStore } from './store/file-store.ts';
import type { MediaLimit } from './store/media-files.ts';
import type { ServiceHost } from './network/http.ts';
import { Network } from './network/network.ts';
import type { Service } from './network/service.ts';
import { wasLostToFault } from './network/traffic/log.ts';
import type { Recording } from './services/model/recording.ts';
import { WebServices } from './services/web-services.ts';

export interface GatewayOptions {
  workspaceFolder: string;
  /** Where the built webview, watchdog and preload are. */
  assetFolder: string;
  /** By default, the workspace's own. */
  dataFolder?: string;
  /** Given for one scenario or check: the folder for its copy of the project. The bots' `setup` then runs. */
  copyHome?: string;
  /** Takes the place of the workspace's file. */
  config?: Config;
  port?: number;
  /** By default, and under a debugger, a bot keeps its fixed ports. */
  ports?: PortMode;
  mediaLimit?: MediaLimit;
  /** Keeps a real model's answers, or gives them again. */
  recording?: Recording;
  /** The services that it answers besides the platforms, the model and the stubs. */
  services?(host: ServiceHost): Service[];
  shell?: Services['shell'];
  /** Says that a command has started it for its own use. */
  background?: Endpoint['background'];
  log(text: string): void;
  onNote?: BotHost['onNote'];
  ask?: BotHost['ask'];
}

export interface Gateway {
  endpoint: Endpoint;
  events: Emitter<GatewayEvent>;
  services: Services;
  startBots(): Promise<void>;
  inspect(bot: string): BotInspector;
  /** The folder that a bot runs in. */
  folderOf(bot: string): string;
  /** Settles once no follower of the events holds the gateway. */
  released(): Promise<void>;
  close(): Promise<void>;
}

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const workspace = new Workspace(options.workspaceFolder, options.config);
  const { dataFolder = dataFolderOf(workspace.folder) } = options;
  return claimDataFolder(dataFolder, (previous) => assemble(workspace, { ...options, dataFolder }, previous));
}

/** Wires the parts together. They know the core and this file, and not each other. */
async function assemble(
  workspace: Workspace,
  options: GatewayOptions & { dataFolder: string },
  previous?: Endpoint,
): Promise<Gateway> {
  const { assetFolder, dataFolder, log } = options;
  const onCrash = (error: unknown) => log(maskForLog(String((error as Error).stack ?? error)));
  const endpoint = {
    pid: process.pid,
    port: 0,
    token: previous?.token ?? randomBytes(24).toString('hex'),
    background: options.background,
  };

  // A bot that is started by hand has secrets too, and so has a chat from an earlier run.
  const learnSecrets = () => workspace.config.bots.forEach((bot) => learnSecretsOf(bot, workspace.folder));
  workspace.changes.subscribe(learnSecrets);
  learnSecrets();

  const store = new FileStore(dataFolder, { warn: log, mediaLimit: options.mediaLimit });
  const platforms: Platforms = {};
  const core = createCore({
    store,
    platforms,
    directory: {
      userKeyOf: (user) => workspace.findUser(user)?.key ?? null,
      nameOf: (user) => workspace.userName(user),
      pinnedAccountOf: (user, platform) => workspace.findUser(user)?.pinnedAccounts[platform],
      hasHandler: (bot) => workspace.findBot(bot)?.handler !== undefined,
      hostOf: (bot) => workspace.findBot(bot)?.runsIn ?? bot,
    },
    transcriptPolicy: () => workspace.config.transcripts,
    realNow: Date.now,
  });
  restoreAddedUsers({ core, workspace });
  const events = new Emitter<GatewayEvent>();
  const stream = new EventStream();
  events.subscribe((event) => stream.publish(event));
  core.ledger.events.subscribe((event) => events.emit(event));
  workspace.changes.subscribe(() => events.emit({ type: 'config', problem: workspace.problem }));

  /** A full disk must not keep a bot from being stopped, nor the record from being read. */
  function mark(happening: Happening): void {
    try {
      core.ledger.mark(happening);
    } catch (error) {
      onCrash(error);
    }
  }

  const network = new Network(core, {
    canKill: (bot) => supervisor.bot(bot).hasProcess,
    kill: async (bot) => void (await supervisor.bot(bot).stop('SIGKILL')),
  });
  network.calls.subscribe((call) => events.emit({ type: 'call', call }));
  network.calls.subscribe((call) => {
    const {
      threadIds: [threadId = ''],
      method,
      reason = '',
    } = call;
    if (wasLostToFault(call) && core.ledger.state.threads.has(threadId))
      mark({ ...network.markerFor(threadId, method, reason, call), isLost: true });
  });
  network.faults.changes.subscribe((faults) => events.emit({ type: 'faults', faults }));

  /** Known once the bot's network has been prepared. */
  function portModeOf(bot: BotConfig): PortMode | undefined {
    if (!options.ports || supervisor.bot(bot.name).debug) return undefined;
    const isInNamespace = typeof botNetworks.of(bot.name).namespace === 'object';
    return isInNamespace || hasPreload(runtimeOf(bot, workspace.folder)) ? options.ports : undefined;
  }

  const host: PlatformHost = {
    isThrowaway: options.copyHome !== undefined,
    core,
    workspace,
    network,
    assetFolder,
    url: () => urlOf(endpoint),
    statusOf: (bot) => supervisor.bot(bot).status,
    isDebugging: (bot) => supervisor.bot(bot).debug !== undefined,
    heldPortsOf: (bot) => (supervisor.bot(bot).hasProcess ? supervisor.bot(bot).heldPorts : undefined),
    getsOwnPorts: (bot) => portModeOf(workspace.bot(workspace.bot(bot).runsIn ?? bot)) !== undefined,
    portRouteOf: (bot) => (port) => supervisor.bot(bot).realPortOf(port),
    portsOf: (bot) => supervisor.bot(bot).ports,
    factsOf: (bot) => supervisor.bot(bot).variables,
    note: (bot, text) => supervisor.bot(bot).note(text),
    refuseRun: (bot, problem) => supervisor.bot(bot).refuse(problem),
    onListening(bot, pid) {
      clocks.onListening(bot);
      supervisor.onListening(bot, pid);
    },
    tell: (bot, line) => supervisor.bot(bot).log(`[Threadlab] ${line}`),
    onRefusal({ bot, method, status, reason: unmasked, call }, threadId) {
      const reason = maskForLog(unmasked);
      if (threadId && core.ledger.state.threads.has(threadId))
        mark(network.markerFor(threadId, method, reason, call));
      host.tell(bot, `${method} was refused: ${reason}`);
      events.emit({ type: 'refusal', bot, method, status, reason });
    },
    onCrash,
  };
  const wires = {} as Record<Platform, WirePlatform>;
  for (const platform of Platform.options) {
    wires[platform] = SERVERS[platform]({
      ...host,
      onListening(bot, pid) {
        if (workspace.hearOn(bot, platform))
          host.note(bot, `It has connected to ${platform}, so that is its platform.`);
        host.onListening(bot, pid);
      },
    });
    platforms[platform] = wires[platform].rules;
  }
  const allWires = Object.values(wires);
  const accessOf = (bot: BotConfig): BotAccess =>
    Object.fromEntries(
      Platform.options
        .filter((platform) => speaksWire(bot, platform))
        .map((platform) => [platform, wires[platform].accessFor(bot)]),
    );

  const web = new WebServices({ ...host, recording: options.recording });
  web.rules.changes.subscribe((rules) => {
    botNetworks.publishIntercepts();
    events.emit({ type: 'rules', rules });
  });
  const monitor = new ProcessMonitor((bot, target) => botNetworks.of(bot).refusalOf(target));
  const botNetworks: BotNetworks = new BotNetworks({
    assetFolder,
    web,
    ports: () => ({ gatewayPort: endpoint.port, monitorPort: monitor.port }),
    findBot: (name) => workspace.findBot(name),
    tell: host.tell,
    isStarting: (bot) => supervisor.bot(bot).status.state === 'starting',
    onRefused(bot, entry) {
      events.emit({ type: 'connection-refused', bot, host: entry });
      const config = workspace.findBot(bot);
      void supervisor
        .bot(bot)
        .onRefused(config !== undefined && runtimeOf(config, workspace.folder) === 'node');
    },
  });
  const activity = new Emitter<void>();
  core.ledger.departures.subscribe(() => activity.emit());
  web.activity.subscribe(() => activity.emit());
  const files = new BotFiles(workspace, host.tell, options.copyHome);
  const setups = new SetupCommands((bot, onLine) => botHost.spawn(bot, botHost.openTree(bot.name), onLine));
  const watchdogs = new Watchdogs(join(assetFolder, 'watchdog.cjs'));
  const botHost: BotHost = {
    dataFolder,
    mark,
    emit(event) {
      events.emit(event);
      if (event.type === 'bot') for (const wire of allWires) wire.onBotState(event.bot, event.state);
    },
    async prepare(bot) {
      watchdogs.prepare();
      web.prepare(bot);
      const isDebugging = supervisor.bot(bot.name).debug !== undefined;
      await botNetworks.prepare(bot, {
        workspaceFolder: workspace.folder,
        isDebugging,
        hasOwnPorts: options.ports !== undefined,
      });
      await Promise.all(allWires.map((wire) => wire.beforeStart?.(bot)));
      files.prepare(bot);
      if (options.copyHome) await setups.runOnce(bot, supervisor.bot(bot.name));
      else await setups.runIfRequested(bot, supervisor.bot(bot.name));
    },
    supplyFile(bot, output, project) {
      const { token } = accessOf(bot)[bot.platforms[0]!] ?? {};
      return files.copyOf(bot) && supplyMissingFile({ output, project, folder: files.folderOf(bot), token });
    },
    onActivity: () => activity.emit(),
    onPorts: (bot) => allWires.forEach((wire) => wire.onPorts?.(bot)),
    onNote: options.onNote,
    ask: options.ask,
    openTree: (bot) => monitor.open(bot),
    spawn(bot, tree, onLine) {
      const copy = files.copyOf(bot);
      const [routing, { debug, variables }] = [network.routingFor(bot), supervisor.bot(bot.name)];
      const supplied = variables?.forLaunch(bot, accessOf(bot)) ?? bot;
      const portMode = portModeOf(bot);
      tree.ownPorts = portMode && new OwnPorts(dataFolder, portMode);
      const launch = planLaunch(supplied, {
        ownPorts: tree.ownPorts,
        copy,
        workspaceFolder: workspace.folder,
        assetFolder,
        dataFolder,
        isThrowaway: dataFolder !== dataFolderOf(workspace.folder),
        port: endpoint.port,
        monitor: { port: monitor.port, secret: tree.secret },
        leadPath: clocks.attach(bot, tree),
        access: accessOf(bot),
        routing,
        network: botNetworks.of(bot.name),
        debug,
      });
      const catchUpOnSecrets = learnSecretsOf(bot, workspace.folder);
      const process = new BotProcess(watchdogs.take(), launch, tree, (line) => {
        // A file watcher starts the bot again with an edited .env, and nothing tells of that.
        catchUpOnSecrets();
        onLine(copy?.withOwnersPaths(line) ?? line);
      });
      botNetworks.of(bot.name).begin({ process, tree, routing, debug });
      if (bot.handler) handlerBots.attach(bot, bot.handler, process, copy);
      process.windDown ??= async ({ signal }) => {
        if (signal !== 'SIGKILL') await Promise.all(allWires.map((wire) => wire.beforeStop?.(bot.name)));
      };
      return process;
    },
  };
  const supervisor: Supervisor = new Supervisor(workspace, botHost);
  const handlerBots: HandlerBots = new HandlerBots(core, workspace, supervisor, host);
  const clocks = new BotClocks({ core, workspace, supervisor, handlerBots, network, wires, dataFolder });

  const app = createServer(onCrash);
  const services: Services = {
    core,
    workspace,
    supervisor,
    handlerBots,
    clocks,
    files,
    setups,
    wires,
    assetFolder,
    network,
    web,
    transportOf: (bot, platform) => (bot.handler ? 'handler' : wires[platform].transportOf(bot.name)),
    accessOf,
    onCrash,
    shell: options.shell,
  };
  await app.register(apiPlugin, { prefix: '/api', token: endpoint.token, services, events: stream });
  await app.register(pagePlugin, { assetFolder });
  for (const service of [...allWires, ...web.services, ...(options.services?.(host) ?? [])]) {
    network.register(service);
    await app.register(service.plugin);
  }
  endpoint.port = await listen(app, options.port, previous?.port);
  await monitor.listen();
  mark({ kind: 'gateway-restarted' });
  for (const wire of allWires) wire.start();
  function openChats(): void {
    try {
      for (const { name, platforms: ids, handler } of workspace.config.bots)
        for (const id of handler ? [] : ids) openListedChats(core, workspace, name, PLATFORMS[id]);
    } catch (error) {
      onCrash(error);
    }
  }
  openChats();
  workspace.changes.subscribe(openChats);
  core.ledger.events.subscribe(
    (event) => event.type === 'thread' && !event.thread.group && followAccount(core, event.thread),
  );
  const unwatch = workspace.watch();

  return {
    endpoint,
    events,
    services,
    startBots: () => supervisor.startAll(),
    inspect: (name) => ({
      changes: activity,
      queued: () => core.deliveries.total(name),
      isExiting: () => supervisor.bot(name).isExiting,
      tasks: () => web.withOpenCalls(name, supervisor.bot(name).tree?.tasks),
      missed: () => botNetworks.missedBy(name),
      refreshTasks: async () => supervisor.bot(name).tree?.refresh(),
      readOutput: () => supervisor.bot(name).readOutput(),
      canMoveClock: () => clocks.obstacleOf(name) === undefined,
      leadMs: () => core.clock.leadOf(name),
      skip: (skip) => clocks.skip(name, skip),
    }),
    folderOf: (name) => files.folderOf(workspace.bot(name)),
    released: () => stream.released(),
    async close() {
      unwatch();
      stream.close();
      network.close();
      await Promise.all([services.runners?.close(), supervisor.close(), setups.close()]);
      watchdogs.close();
      files.close();
      monitor.close();
      botNetworks.close();
      for (const wire of allWires) wire.close();
      // The open port is what holds the data folder, so it is given up last.
      store.close();
      await app.close();
    },
  };
}
