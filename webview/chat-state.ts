import type { StreamEvent } from '../gateway/api/client.ts';
import type { BotInfo, Output, UserInfo } from '../gateway/api/schemas.ts';
import type { Problem } from '../gateway/core/errors.ts';
import { isPresent, memberOf, senderOf } from '../gateway/core/membership.ts';
import type { Message } from '../gateway/core/message.ts';
import type { Marker, Thread } from '../gateway/core/model.ts';
import type { Fault } from '../gateway/testing/faults/schema.ts';
import type { IsDrawn, MessageWindow } from './message-window.ts';

type InlineResults = Extract<StreamEvent, { type: 'inline-results' }>['results'];

type Refusal = Extract<Marker, { kind: 'refused' }>;

export interface ChatState {
  threadId?: string;
  /** Absent until the thread has loaded. */
  thread?: Thread;
  /** The newest messages, wherever the user has scrolled to. */
  recent: Message[];
  shown: MessageWindow;
  /** Messages that a reply refers to, and that may be in neither. */
  quoted: Message[];
  isPaging: boolean;
  /** The user has scrolled away from the newest message. */
  isAway: boolean;
  /** A new value scrolls the view: to that message, or else to the end. */
  jump?: { messageId?: number };
  clockOffsetMs: number;
  faults: Fault[];
  /** Whose calls are open. */
  inspected?: { messageId: number } | Refusal;
  /** Null if the config no longer has it. */
  bot?: BotInfo | null;
  users: UserInfo[];
  commands: Output<'listCommands'>['commands'];
  /** What the bot is doing, such as "typing". */
  activity?: string;
  /** A preview of the answer that the bot is writing. */
  botDraft?: string;
  /** In a group, the member who was chosen to speak, and where. */
  speaker?: string;
  topicId?: number;
  replyTo?: number;
  /** The message whose forced reply was given or declined. */
  settledPrompt?: number;
  editing?: Message;
  isKeyboardFolded: boolean;
  /** The presses that the bot has yet to answer. */
  presses: { id: string; messageId: number; data: string }[];
  toast?: { text?: string; url?: string; isAlert?: boolean };
  /** The latest inline query. */
  inline?: { query: string; id?: string; results?: InlineResults; problem?: Problem };
  gatewayProblem?: Problem;
  loadProblem?: Problem;
  actionProblem?: Problem;
}

/** Resets all that belongs to one thread. */
export const NO_THREAD = {
  thread: undefined,
  recent: [],
  shown: { messages: [], markers: [], hasEarlier: false, hasLater: false },
  quoted: [],
  isPaging: false,
  isAway: false,
  jump: undefined,
  inspected: undefined,
  commands: [],
  activity: undefined,
  botDraft: undefined,
  replyTo: undefined,
  editing: undefined,
  isKeyboardFolded: false,
  presses: [],
  toast: undefined,
  inline: undefined,
} satisfies Partial<ChatState>;

export const nameOf = ({ users }: ChatState, user: string) =>
  users.find(({ key }) => key === user)?.name ?? user;

/** Who acts. A group's creator takes over from a member who is gone. */
export function actorOf({ thread, speaker }: ChatState): string | undefined {
  const member = thread && speaker !== undefined ? memberOf(thread, speaker) : undefined;
  return member && isPresent(member) ? member.user : thread?.user;
}

export function isOwn(state: ChatState, message: Message): boolean {
  return message.role === 'user' && (!state.thread || senderOf(state.thread, message) === actorOf(state));
}

/** The chosen topic of a forum, unless it is gone. None is the general one. */
export const topicOf = ({ thread, topicId }: ChatState) =>
  thread?.group?.topics?.find(({ id }) => id === topicId);

export function isInTopic(state: ChatState): IsDrawn {
  const topicId = topicOf(state)?.id;
  return (message) => !state.thread?.group?.topics || message.topicId === topicId;
}

export const findMessage = ({ recent, shown, quoted }: ChatState, messageId: number) =>
  [...recent, ...shown.messages, ...quoted].find(({ id }) => id === messageId);

/** A fault in another of the bot's chats counts, since a bot that is stuck there may be silent here. */
export const faultsInPlay = ({ faults }: ChatState, name: string) =>
  faults.filter(({ bot = name }) => bot === name);

/** What the next message replies to: the user's choice, or else a prompt that the bot wants answered. */
export function replyTargetOf(state: ChatState): Message | undefined {
  const { thread, replyTo, settledPrompt } = state;
  const messages = state.recent.filter(isInTopic(state));
  const prompt = thread?.keyboard?.replyTo;
  const isOpen =
    prompt !== undefined &&
    prompt !== settledPrompt &&
    !messages.some((message) => message.id > prompt && isOwn(state, message));
  const wanted = replyTo ?? (isOpen ? prompt : undefined);
  const target = wanted === undefined ? undefined : findMessage(state, wanted);
  return target && !target.isDeleted && isInTopic(state)(target) ? target : undefined;
}

/** The record does not say that a one-time keyboard was used, but the user's last message suggests it. */
export function isKeyboardSpent({ keyboard }: Thread, messages: Message[]): boolean {
  const last = messages.findLast(({ role }) => role === 'user');
  if (!keyboard?.isOneTime || !last) return false;
  return keyboard.rows
    .flat()
    .some(({ text, asks }) => (asks ? asks === last.media?.kind : text === last.text));
}
