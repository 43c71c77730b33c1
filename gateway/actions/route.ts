import { z } from 'zod';
import type { Rewinds } from '../api/rewinds.ts';
import type { Runners } from '../api/runners.ts';
import type { BotInfo } from '../api/schemas.ts';
import type { StepAnswer, StepRequest } from '../api/step-schemas.ts';
import type { BotClocks } from '../bots/clock/bot-clocks.ts';
import type { BotFiles } from '../bots/copy/bot-files.ts';
import type { SetupCommands } from '../bots/copy/setup.ts';
import type { HandlerBots } from '../bots/handlers/handler-bots.ts';
import type { Supervisor } from '../bots/supervisor.ts';
import type { BotAccess } from '../config/placeholders.ts';
import type { BotConfig } from '../config/schema.ts';
import type { Workspace } from '../config/workspace.ts';
import type { Transport } from '../core/bot-status.ts';
import type { Core } from '../core/core.ts';
import { refuse } from '../core/errors.ts';
import type { Platform } from '../core/model.ts';
import { requireVisible } from '../core/speakers.ts';
import type { Capabilities } from '../platforms/definition.ts';
import { ALL_PLATFORMS, PLATFORMS } from '../platforms/registry.ts';
import type { WirePlatform } from '../platforms/shared/wire-platform.ts';
import type { Network } from '../network/network.ts';
import type { WebServices } from '../services/web-services.ts';

/** The parts of the gateway that a route can use. */
export interface Services {
  core: Core;
  workspace: Workspace;
  supervisor: Supervisor;
  handlerBots: HandlerBots;
  clocks: BotClocks;
  files: BotFiles;
  setups: SetupCommands;
  /** Only `threadlab serve` has them. */
  rewinds?: Rewinds;
  wires: Record<Platform, WirePlatform>;
  network: Network;
  web: WebServices;
  runners?: Runners;
  assetFolder: string;
  transportOf(bot: BotConfig, platform: Platform): Transport | undefined;
  accessOf(bot: BotConfig): BotAccess;
  onCrash(error: unknown): void;
  /** What `threadlab serve` does for the shell's commands. */
  shell?: { perform(request: StepRequest): Promise<StepAnswer>; stop?(): void };
}

/** A schema with no fields types any key as `never`, which would swallow the fields beside it. */
type Named<Fields> = string extends keyof Fields ? {} : Fields;

/** A route with nothing to say returns nothing, and the caller gets `{}`. */
type Answer<Given> = Given extends Record<string, never> ? void : Given | Promise<Given>;

/** One operation of the control API. */
export interface Route<
  Name extends string = string,
  Params extends z.ZodType = z.ZodType,
  Input extends z.ZodType = z.ZodType,
  Output extends z.ZodType = z.ZodType,
> {
  name: Name;
  method: 'GET' | 'POST' | 'DELETE';
  /** Under /api. */
  path: string;
  summary: string;
  /** Where it differs from the usual limit. */
  bodyLimit?: number;
  params?: Params;
  /** The query of a GET or a DELETE, and the body of a POST. */
  input?: Input;
  output?: Output;
  /** `callerGone` gives a signal that aborts if the connection closes before the answer. */
  apply(
    input: Named<z.output<Params>> & Named<z.output<Input>>,
    services: Services,
    callerGone?: () => AbortSignal,
  ): Answer<z.output<Output>>;
}

/** What a caller gives: the path's parameters and the input, in one object. */
export type InputOf<Given extends Route> = Named<z.input<NonNullable<Given['params']>>> &
  Named<z.input<NonNullable<Given['input']>>>;
export type OutputOf<Given extends Route> = z.output<NonNullable<Given['output']>>;

export const Nothing = z.object({});

export const defineRoute = <
  const Name extends string,
  Params extends z.ZodType = typeof Nothing,
  Input extends z.ZodType = typeof Nothing,
  Output extends z.ZodType = typeof Nothing,
>(
  route: Route<Name, Params, Input, Output>,
) => route;

export const NumericId = z.coerce.number<number>().int();
export const ByName = z.object({ name: z.string() });
export const ById = z.object({ id: z.guid('is not a thread id (a UUID)').toLowerCase() });
export const ByMessage = ById.extend({ messageId: NumericId });
export const Acting = z.strictObject({
  user: z.string().optional().describe('The member of a group who acts. By default, its creator.'),
});

/** The thread that a request names, and who acts in it. */
export function actorIn({ threads }: Core, { id, user }: { id: string; user?: string }) {
  const thread = threads.get(id);
  return { thread, user: user ?? thread.user };
}

/** The thread that a request names, if its platform has a capability. `what` names that in the refusal. */
export function threadWith({ threads }: Core, id: string, capability: keyof Capabilities, what: string) {
  const thread = threads.get(id);
  const { title, capabilities } = PLATFORMS[thread.platform];
  if (capabilities[capability]) return thread;
  const titles = ALL_PLATFORMS.flatMap((other) => (other.capabilities[capability] ? other.title : []));
  return refuse(`${title} has no ${what}.`, `Use a thread on ${titles.join(' or ')}.`);
}

/** The thread and who acts in it, with the message that it names. */
export function targetIn(core: Core, input: { id: string; user?: string; messageId: number }) {
  const { thread, user } = actorIn(core, input);
  return { thread, user, message: requireVisible(core.threads.message(thread, input.messageId), user) };
}

export function describeBot(services: Services, config: BotConfig): BotInfo {
  const { core, supervisor, wires, accessOf, transportOf } = services;
  const { name, platforms, probe } = config;
  return {
    name,
    platforms,
    probe,
    managed: Boolean(config.command ?? config.handler),
    runsInCopy: services.files.isCopied(config),
    hasStore: Boolean(config.store),
    hasHandler: config.handler !== undefined,
    transports: Object.fromEntries(
      platforms.map((platform) => [platform, transportOf(config, platform)]).filter(([, known]) => known),
    ),
    usernames: Object.fromEntries(
      platforms
        .map((platform) => [platform, wires[platform].usernameOf?.(name)])
        .filter(([, known]) => known),
    ),
    isDebugging: supervisor.bot(name).debug !== undefined,
    ...supervisor.status(config),
    queued: platforms.reduce((sum, platform) => sum + core.deliveries.size({ bot: name, platform }), 0),
    ...accessOf(config),
  };
}
