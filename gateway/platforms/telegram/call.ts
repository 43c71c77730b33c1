import type { ApiMethods } from '@grammyjs/types';
import type { Workspace } from '../../config/workspace.ts';
import type { Core } from '../../core/core.ts';
import type { Inbox } from '../../core/model.ts';
import type { Network } from '../../network/network.ts';
import type { Polling } from './polling.ts';
import type { LongPolls } from './long-polls.ts';
import type { OpenQueries } from './open-queries.ts';
import type { Params } from './params.ts';
import type { UpdateIds } from './redelivery.ts';
import type { Settings } from './settings.ts';
import type { Webhooks } from './webhooks/webhooks.ts';

/** What every method works with. */
export interface Telegram {
  core: Core;
  workspace: Workspace;
  settings: Settings;
  network: Network;
  polls: LongPolls;
  polling: Polling;
  updateIds: UpdateIds;
  webhooks: Webhooks;
  queries: OpenQueries;
}

export interface Call extends Telegram {
  /** Comes from the token alone. */
  inbox: Inbox;
  params: Params;
  /** Registers what to do if the bot hangs up before it has the answer. */
  onHangUp(listener: () => void): void;
  hasHungUp(): boolean;
  /** Closes the connection, with no answer. */
  cut(): undefined;
  /** It came in a webhook's answer. */
  isInAnswer?: boolean;
  /** Tells the gateway that the bot is listening for updates. */
  reportListening(): void;
  /** Adds a description to a successful answer. */
  describe(description: string): void;
}

export type MethodName = keyof ApiMethods<never>;
export type Result<Name extends MethodName> = ReturnType<ApiMethods<never>[Name]>;

/** Some methods, each held to the result that https://core.telegram.org/bots/api gives it. */
export type Family = { [Name in MethodName]?: (call: Call) => Result<Name> | Promise<Result<Name>> };
