import { z } from 'zod';
import type { Debug } from '../bots/status.ts';
import type { Act } from '../core/acts.ts';
import type { Message } from '../core/message.ts';
import type { Marker, Platform, Thread, TranscriptEntry } from '../core/model.ts';
import type { CallLog } from '../driver/call-log.ts';
import type { Chat } from '../driver/chat-log.ts';
import type { Exchanges } from '../driver/exchanges.ts';
import type { Call } from '../network/traffic/schema.ts';
import type { FaultWatch } from '../driver/fault-watch.ts';
import type { Participants } from '../driver/participants.ts';
import type { Waiter } from '../driver/waiter.ts';
import type { MessageRef } from './fields.ts';
import type { InputOf, OutputOf, Route } from './route.ts';

/** What the driver gives a step. */
export interface StepContext {
  bot: string;
  platform: Platform;
  /** What the paths of files start from. */
  folder: string;
  debug?: Debug;
  participants: Participants;
  waiter: Waiter;
  faults: FaultWatch;
  exchanges: Exchanges;
  requestOf(call: Call): Promise<unknown>;
  calls: CallLog;
  /** When the last action was done, on the bot's clock. */
  actedAt: number;
  /** When the last action that was no aside was done, in real time. */
  causedAt: number;
  /** Performs the action. What the bot says from here on is in answer to it, so a step looks things up first. */
  call<Given extends Route>(route: Given, input: InputOf<Given>): Promise<OutputOf<Given>>;
  transcriptOf(user: string, role?: TranscriptEntry['role']): Promise<TranscriptEntry[]>;
}

interface Described<Name, Fields extends z.ZodType, Main> {
  /** As a file has it. The typed method has it in camel case. */
  name: Name;
  /** The other names that people try first. */
  aliases?: string[];
  /** Its description, and those of its fields, are what an editor shows. */
  fields: Fields;
  /** The field that a value right after the name sets, as in `say: hi`. */
  main?: Main;
  /** Its typed method gives what `perform` does. */
  hasAnswer?: boolean;
  /** A mapping after the name is that field's value too, and not a mapping of fields. */
  mainIsMapping?: boolean;
}

export interface Paced {
  /**
   * By default a scenario lets the bot finish first. An `aside` keeps an earlier answer in view, an `interruption`
   * may find the bot at work, and a `follow-up` waits by itself for the message that it needs.
   */
  timing?: 'aside' | 'interruption' | 'follow-up';
}

/** Something that a user does in a chat. */
export interface ChatStep<Name = string, Fields extends z.ZodType = z.ZodType, Main = unknown>
  extends Described<Name, Fields, Main>, Paced {
  /** For a step that can be about another chat than the one that `as` and `in` name. */
  chatOf?(step: z.input<Fields>, named: Chat, context: StepContext): Promise<Chat>;
  perform(step: z.input<Fields>, chat: Chat, context: StepContext): Promise<unknown>;
  /** What the bot is now to answer. Without it, what it sends is still put down to the user's step before. */
  prompt?(step: z.input<Fields>): string | undefined;
  /** A line for a timeline, unless a message shows the step. */
  describe?(step: z.input<Fields>, userName: string): string;
}

/** Something that is done to the bot or its world. */
export interface BotStep<Name = string, Fields extends z.ZodType = z.ZodType, Main = unknown>
  extends Described<Name, Fields, Main>, Paced {
  perform(step: z.input<Fields>, context: StepContext): Promise<unknown>;
  describe?(step: z.input<Fields>): string;
}

/** A wait for the bot to do something. It gives the messages that met it. */
export interface Expectation<
  Name = string,
  Fields extends z.ZodType = z.ZodType,
  Main = unknown,
> extends Described<Name, Fields, Main> {
  perform(step: z.input<Fields>, context: StepContext): Promise<Message[] | void>;
}

export type StepDefinition =
  (ChatStep & { scope: 'chat' }) | (BotStep & { scope: 'bot' }) | (Expectation & { scope: 'expectation' });

type MainOf<Fields> = keyof z.input<Fields> & string;

export const chatStep = <
  const Name extends string,
  Fields extends z.ZodType,
  const Main extends MainOf<Fields> = never,
>(
  step: ChatStep<Name, Fields, Main>,
) => ({ ...step, scope: 'chat' as const });

export const botStep = <
  const Name extends string,
  Fields extends z.ZodType,
  const Main extends MainOf<Fields> = never,
>(
  step: BotStep<Name, Fields, Main>,
) => ({ ...step, scope: 'bot' as const });

export const expectation = <
  const Name extends string,
  Fields extends z.ZodType,
  const Main extends MainOf<Fields> = never,
>(
  step: Expectation<Name, Fields, Main>,
) => ({ ...step, scope: 'expectation' as const });

/** What an export knows of the chat, up to the point that it has reached. */
export interface ExportContext {
  thread: Thread;
  message(id: number): Message | undefined;
  /** How a step names a message. Undefined if it is gone. */
  refOf(id: number): MessageRef | undefined;
  /** The messages of its album, or itself alone. Only the first of them is exported. */
  albumOf(message: Message): Message[];
  /** How a step names a group or a channel. Undefined if it is not in the export. */
  nameOfChat(threadId: string): string | undefined;
  /** Whether its side has said nothing since. */
  isNewest(message: Message): boolean;
  /** How many acts of a kind have been exported for a message, this one included. */
  timesDone(act: Act): number;
  /** In base64, unless it is too big to hold. */
  file(id: string): string | undefined;
  /** Tells how the steps differ from the chat. */
  note(text: string): void;
  /** Tells what to change in the file. A rewind has none, and shows only the notes. */
  advise(text: string): void;
}

/** How the record becomes steps again. Each function gives nothing for what is another action's. */
export interface Exporter<Step> {
  message?(message: Message, context: ExportContext): Step | undefined;
  act?(act: Act, context: ExportContext): Step | undefined;
  marker?(marker: Marker): Step | undefined;
}

/**
 * One thing that a user, or the person testing, can do. Its routes are the control API's, and its steps are a
 * scenario's, the typed API's and the check's.
 */
export const defineAction = <
  const Routes extends readonly Route[] = [],
  const Steps extends readonly StepDefinition[] = [],
  Exported extends Steps[number]['name'] = never,
>(action: {
  routes?: Routes;
  steps?: Steps;
  export?: Exporter<
    { do: Exported } & NoInfer<z.input<Extract<Steps[number], { name: Exported }>['fields']>>
  >;
}) => action;

/** Gives the details of an act of this kind, as the action stored them. */
export const detailsOf = <Shape extends z.ZodRawShape>(act: Act, kind: string, shape: Shape) =>
  act.kind === kind ? z.object(shape).safeParse(act).data : undefined;
