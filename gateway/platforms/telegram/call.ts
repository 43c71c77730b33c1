import type { ApiMethods, Update } from '@grammyjs/types';
import type { Workspace } from '../../config/workspace.ts';
import type { Core } from '../../core/core.ts';
import type { InlineResult } from '../../core/inline-queries.ts';
import type { Message } from '../../core/message.ts';
import type { Inbox, Thread } from '../../core/model.ts';
import type { ShippingOption } from '../../core/payment.ts';
import type { Draft } from '../../core/threads.ts';
import type { Delivery } from '../../core/user-events.ts';
import type { Network } from '../../network/network.ts';
import type { LongPolls } from './long-polls.ts';
import type { UpdateIds } from './numbering.ts';
import type { OpenQueries } from './open-queries.ts';
import type { Params } from './params.ts';
import type { Settings } from './settings.ts';
import type { Registration } from './webhooks/registration.ts';
import type { Obstacle, Target } from './webhooks/target.ts';

// Polling and webhooks are built on the methods, so the methods know them only by these interfaces.

interface UpdatePolling {
  /** Gives the oldest updates, and waits for some if there are none. */
  poll(call: Call, limit: number, timeoutMs: number): Promise<Update[]>;
  repeat(bot: string, delivery: Delivery): void;
}

interface ActiveWebhook {
  registration: Registration;
  target: Target | Obstacle;
  lastError?: { at: number; message: string };
  onRegisteredAgain(): void;
}

interface WebhookRegistry {
  awaitPort(bot: string): boolean;
  of(bot: string): ActiveWebhook | undefined;
  isRegistered(bot: string): boolean;
  isDown(bot: string): boolean;
  claim(bot: string, registration: Registration): boolean;
  register(bot: string, registration: Registration): void;
  remove(bot: string): void;
}

export interface Checkouts {
  answerShipping(inbox: Inbox, queryId: string, answer: ShippingOption[] | string): void;
  answerCheckout(inbox: Inbox, queryId: string, refusal: string | undefined): void;
}

export interface OpenMiniApps {
  /** By bot, the id that its own token began with in its last call. Undefined for the simulator's token. */
  ownIds: Map<string, string | undefined>;
  answer(inbox: Inbox, queryId: string, result: InlineResult): Message;
}

/** What every method works with. */
export interface Telegram {
  core: Core;
  workspace: Workspace;
  settings: Settings;
  network: Network;
  polls: LongPolls;
  polling: UpdatePolling;
  updateIds: UpdateIds;
  webhooks: WebhookRegistry;
  queries: OpenQueries;
  checkouts: Checkouts;
  miniApps: OpenMiniApps;
  /** The id that a message would get if it were recorded now. */
  nextMessageId: (thread: Thread) => number;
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

/** What a message holds, apart from where it goes. */
export type Content = Omit<Draft, 'author' | 'replyTo' | 'topicId'> & {
  /** The bytes of `media`, until they are stored. */
  upload?: Uint8Array;
  /** The same for each of the `attachments`. */
  uploads?: (Uint8Array | undefined)[];
};

type MethodName = keyof ApiMethods<never>;
export type Result<Name extends MethodName> = ReturnType<ApiMethods<never>[Name]>;

/** Some methods, each held to the result that https://core.telegram.org/bots/api gives it. */
export type Family = { [Name in MethodName]?: (call: Call) => Result<Name> | Promise<Result<Name>> };
