import type { GatewayEvent } from '../../api/events.ts';
import type { Workspace } from '../../config/workspace.ts';
import { Emitter } from '../../core/events.ts';
import type { State } from '../../core/state.ts';
import { Driver, type DriverOptions } from '../../driver/driver.ts';
import { LONG_QUIET_MS } from '../../driver/pace.ts';
import type { Throwaway, ThrowawayOptions } from '../../driver/throwaway.ts';

/** The workspace's own gateway, seen from inside its process. */
export interface LiveGateway extends Omit<Throwaway, 'close'> {
  place: Pick<ThrowawayOptions, 'workspaceFolder' | 'assetFolder' | 'log'>;
  workspace: Workspace;
  state: State;
}

/** Nothing for an event that concerns all bots. */
export function botOf(event: GatewayEvent, state: State): string | undefined {
  if ('bot' in event) return event.bot;
  if ('call' in event) return event.call.bot;
  if ('thread' in event) return event.thread.bot;
  const subject = 'message' in event ? event.message : 'marker' in event ? event.marker : event;
  return 'threadId' in subject ? state.threads.get(subject.threadId ?? '')?.bot : undefined;
}

/** A bot that runs in another's process shares that one's state, its output and its calls to other services. */
export function concerns(event: GatewayEvent, name: string, { workspace, state }: LiveGateway): boolean {
  const isOfProcess =
    event.type === 'bot' || event.type === 'output' || (event.type === 'call' && !event.call.platform);
  const own = (isOfProcess && workspace.findBot(name)?.runsIn) || name;
  return (botOf(event, state) ?? own) === own;
}

/** A driver that hears of one bot from here on. It takes real time, and closing it leaves the bot as it is. */
export async function attachDriver(
  gateway: LiveGateway,
  name: string,
  options: Pick<DriverOptions, 'platform'> & Partial<DriverOptions>,
): Promise<Driver> {
  const { workspace, client } = gateway;
  const bot = workspace.bot(name);
  const [{ faults }, { bots }] = [await client('listFaults', {}), await client('listBots', {})];
  const { state } = bots.find((each) => each.name === name)!;

  const [events, changes, inspector] = [
    new Emitter<GatewayEvent>(),
    new Emitter<void>(),
    gateway.inspect(name),
  ];
  const subscriptions = [
    gateway.events.subscribe((event) => concerns(event, name, gateway) && events.emit(event)),
    inspector.changes.subscribe(() => changes.emit()),
  ];
  const close = async () => subscriptions.forEach((unsubscribe) => unsubscribe());
  const driver = Driver.attach(
    { ...gateway, events, inspect: () => ({ ...inspector, changes }), close },
    {
      ...gateway.place,
      config: workspace.config,
      bot,
      folder: workspace.folder,
      givesUpEarly: true,
      longestAnswerMs: LONG_QUIET_MS,
      timeline: { by: 'name', maxTextLength: 0 },
      ...options,
    },
  );
  // A bot that is started by hand, and has not connected, will answer nothing.
  driver.monitor.state = state === 'waiting' ? 'stopped' : state;
  driver.monitor.faults = faults;
  return driver;
}
