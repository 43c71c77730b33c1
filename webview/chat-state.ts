import type { StreamEvent } from '../gateway/api/client.ts';
import type { Keyboard } from '../gateway/core/content.ts';
import type { Output } from '../gateway/api/operations.ts';
import type { Rewind } from '../gateway/api/rewinds.ts';
import type { BotInfo, UserInfo } from '../gateway/api/schemas.ts';
import type { Problem } from '../gateway/core/errors.ts';
import { keyboardOf } from '../gateway/core/keyboards.ts';
import { isPresent, memberOf, senderOf } from '../gateway/core/membership.ts';
import type { Message } from '../gateway/core/message.ts';
import type { Marker, Thread } from '../gateway/core/model.ts';
import type { Invoice, Payment } from '../gateway/core/payment.ts';
import type { Fault } from '../gateway/network/faults/schema.ts';
import type { Launch } from '../gateway/platforms/shared/mini-apps.ts';
import type { Rule } from '../gateway/services/rules.ts';
import type { IsDrawn, MessageWindow } from './message-window.ts';

type InlineResults = Extract<StreamEvent, { type: 'inline-results' }>['results'];

type Refusal = Extract<Marker, { kind: 'refused' }>;

/** The payment form that is open. */
export interface Paying {
  /** A message that can be paid, or a link to an invoice. */
  source: { messageId?: number; link?: string };
  invoice: Invoice;
  /** The latest attempt. */
  payment?: Payment;
  onClose?(status: Payment['status'] | undefined): void;
}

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
  rules: Rule[];
  /** Whose calls are open. */
  inspected?: { messageId: number } | { webCallsOf: string } | Refusal;
  /** The flow that is open, with the label of its button. */
  flow?: { message: Message; label: string };
  /** Null if the config no longer has it. */
  bot?: BotInfo | null;
  users: UserInfo[];
  commands: Output<'listCommands'>['commands'];
  /** The label of the menu button, if that opens a Mini App. */
  menuApp?: string;
  /** The Mini App that is open. */
  launch?: Launch;
  paying?: Paying;
  /** What the bot is doing, such as "typing". */
  activity?: string;
  /** A preview of the answer that the bot is writing. */
  botDraft?: string;
  /** Its id, if the user can stop it. */
  botDraftId?: number;
  /** The message for which a chat is being chosen. */
  forwarding?: Message;
  /** What is being filled in to send. */
  composing?: 'poll' | 'forward' | 'link';
  /** In a group, the member who was chosen to speak, and where. */
  speaker?: string;
  topicId?: number;
  /** The thread of the chat in whose name the speaker sends. */
  senderChat?: string;
  replyTo?: number;
  editing?: Message;
  /** What each user has done with the keyboard or the prompt that a message brought them. */
  keyboardChoices: { user?: string; messageId?: number; isFolded: boolean }[];
  /** The presses that the bot has yet to answer. */
  presses: { id: string; messageId: number; data: string }[];
  toast?: { text?: string; url?: string; isAlert?: boolean };
  /** The latest inline query. */
  inline?: { query: string; id?: string; results?: InlineResults; problem?: Problem };
  /** The message from which to try again, while the user is asked. After one yes, `mayRewind` spares them that. */
  rewinding?: Message;
  mayRewind?: boolean;
  /** The gateway's latest. */
  rewind?: Rewind;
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
  flow: undefined,
  commands: [],
  menuApp: undefined,
  launch: undefined,
  paying: undefined,
  activity: undefined,
  botDraft: undefined,
  forwarding: undefined,
  rewinding: undefined,
  composing: undefined,
  senderChat: undefined,
  replyTo: undefined,
  editing: undefined,
  keyboardChoices: [],
  presses: [],
  toast: undefined,
  inline: undefined,
} satisfies Partial<ChatState>;

/** A recording has no state, and shows the key. */
export const nameOf = (state: ChatState | undefined, user: string) =>
  state?.users.find(({ key }) => key === user)?.name ?? user;

/** Who acts. A group's creator takes over from a member who is gone. */
export function actorOf({ thread, speaker }: ChatState): string | undefined {
  const member = thread && speaker !== undefined ? memberOf(thread, speaker) : undefined;
  return member && isPresent(member) ? member.user : thread?.user;
}

export function isOwn(state: ChatState, message: Message): boolean {
  if (message.postId) return false;
  return message.role === 'user' && (!state.thread || senderOf(state.thread, message) === actorOf(state));
}

/** The chosen topic of a forum, unless it is gone. None is the general one. */
export const topicOf = ({ thread, topicId }: ChatState) =>
  thread?.group?.topics?.find(({ id }) => id === topicId);

export function isInTopic(state: ChatState): IsDrawn {
  const topicId = topicOf(state)?.id;
  return (message) => !state.thread?.group?.topics || message.topicId === topicId;
}

/** A refusal belongs to one topic, or to the general one if its own is not there. Other markers concern them all. */
export function markersInTopic(state: ChatState): Marker[] {
  const topicId = topicOf(state)?.id;
  return state.shown.markers.filter(
    (marker) => marker.kind !== 'refused' || topicOf({ ...state, topicId: marker.topicId })?.id === topicId,
  );
}

export const findMessage = ({ recent, shown, quoted }: ChatState, messageId: number) =>
  [...recent, ...shown.messages, ...quoted].find(({ id }) => id === messageId);

/** A fault in another of the bot's chats counts, since a bot that is stuck there may be silent here. */
export const faultsInPlay = ({ faults }: ChatState, name: string) =>
  faults.filter(({ bot = name }) => bot === name);

/** The config's rules are the bot's usual world, and show only while they keep a call waiting. */
export const rulesInPlay = ({ rules }: ChatState, name: string) =>
  rules.filter(({ bot, isFromConfig, hanging }) => bot === name && (!isFromConfig || hanging.length > 0));

/** The keyboard or the prompt of whoever acts. */
export function activeKeyboard(state: ChatState): Keyboard | undefined {
  const actor = actorOf(state);
  return state.thread && actor !== undefined ? keyboardOf(state.thread, actor) : undefined;
}

/** Whether the actor has put their keyboard away, or has answered or declined their prompt. */
export function isKeyboardFolded(state: ChatState): boolean {
  const keyboard = activeKeyboard(state);
  if (!keyboard) return false;
  const choice = state.keyboardChoices.find(({ user }) => user === actorOf(state));
  return choice && choice.messageId === keyboard.messageId ? choice.isFolded : isSpent(state, keyboard);
}

/** What folds or unfolds the actor's keyboard, until the bot sends them another. */
export function foldKeyboard(state: ChatState, isFolded: boolean): Pick<ChatState, 'keyboardChoices'> {
  const choice = { user: actorOf(state), messageId: activeKeyboard(state)?.messageId, isFolded };
  return { keyboardChoices: [...state.keyboardChoices.filter(({ user }) => user !== choice.user), choice] };
}

/** Whether the actor's messages since show that a prompt or a one-time keyboard was used. */
function isSpent(
  state: ChatState,
  { rows, isOneTime, replyTo, messageId = replyTo ?? 0 }: Keyboard,
): boolean {
  const since = state.recent.filter((message) => message.id > messageId && isOwn(state, message));
  if (replyTo !== undefined) return since.some(isInTopic(state));
  const isKey = (message: Message) =>
    rows.flat().some(({ text, asks }) => (asks ? asks === message.media?.kind : text === message.text));
  return Boolean(isOneTime) && since.some(isKey);
}

/** The id of what the next message replies to: the user's choice, or else a prompt that is theirs to answer. */
export const replyTargetIdOf = (state: ChatState) =>
  state.replyTo ?? (isKeyboardFolded(state) ? undefined : activeKeyboard(state)?.replyTo);

/** A message that can be replied to from the topic in view. */
export function findRepliable(state: ChatState, messageId: number | undefined): Message | undefined {
  const message = messageId === undefined ? undefined : findMessage(state, messageId);
  return message && !message.isDeleted && isInTopic(state)(message) ? message : undefined;
}

export const replyTargetOf = (state: ChatState) => findRepliable(state, replyTargetIdOf(state));
