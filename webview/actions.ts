import type { Input } from '../gateway/api/operations.ts';
import type { Keyboard } from '../gateway/core/content.ts';
import { fail, problemOf } from '../gateway/core/errors.ts';
import type { Message } from '../gateway/core/message.ts';
import type { Fault } from '../gateway/network/faults/schema.ts';
import { PLATFORMS } from '../gateway/platforms/registry.ts';
import type { ChatModel } from './chat-model.ts';
import {
  activeKeyboard,
  actorOf,
  findRepliable,
  foldKeyboard,
  isInTopic,
  nameOf,
  replyTargetOf,
  topicOf,
  type ChatState,
} from './chat-state.ts';
import { canBeAlbum, kindOf, readUpload } from './files.ts';
import { showLatest } from './paging.ts';

// What the user does in a chat. Each action says whether it worked, and the chat shows why not.

/** How long a button waits for the bot, as in Telegram's apps. */
const PRESS_WAIT_MS = 15_000;
const GREENWICH = { latitude: 51.4779, longitude: -0.0015 };
/** From the range that is reserved for fiction. */
const PHONE = '+12025550100';

type Envelope = Pick<Input<'sendMessage'>, 'id' | 'user' | 'replyTo' | 'topicId' | 'senderChat'>;

export const envelopeOf = (state: ChatState): Omit<Envelope, 'id'> => ({
  user: actorOf(state),
  replyTo: replyTargetOf(state)?.id,
  topicId: topicOf(state)?.id,
  senderChat: state.senderChat,
});

/** Uses up the pending reply. If the message is not stored, that comes back, and so does the `typed` text. */
async function post(
  chat: ChatModel,
  deliver: (envelope: Envelope) => Promise<Message>,
  typed = '',
): Promise<boolean> {
  const { state, outbox } = chat;
  const envelope = envelopeOf(state);
  cancelReply(chat);
  void showLatest(chat);
  const entry = typed === '' ? undefined : outbox.add(typed);
  const isStored = await chat.inThread((id) => {
    const send = () => deliver({ id, ...envelope });
    return entry ? outbox.send(entry, chat.state.recent.at(-1)?.id ?? 0, send) : send();
  });
  if (!isStored && entry) outbox.giveBack(entry);
  if (!isStored)
    chat.set({ replyTo: chat.state.replyTo ?? state.replyTo, keyboardChoices: state.keyboardChoices });
  return isStored;
}

export function cancelReply(chat: ChatModel): void {
  const { state } = chat;
  const hasPrompt = findRepliable(state, activeKeyboard(state)?.replyTo) !== undefined;
  chat.set({ replyTo: undefined, ...(hasPrompt && foldKeyboard(state, true)) });
}

/** An app that sends formatting beside the text reads the marks that were typed. */
const wordingOf = ({ target }: ChatModel, typed: string) => ({
  text: typed.trim(),
  formatted: PLATFORMS[target.platform].capabilities.spans,
});

export const sendText = (chat: ChatModel, typed: string) =>
  post(
    chat,
    (envelope) => chat.host.client('sendMessage', { ...envelope, ...wordingOf(chat, typed) }),
    typed,
  );

/** The text is the caption of the first. Files that can form an album go as one. */
export async function sendFiles(
  chat: ChatModel,
  files: File[],
  typed: string,
  asDocuments: boolean,
): Promise<void> {
  const upload = async (file: File) => ({
    ...(await readUpload(file)),
    kind: asDocuments ? ('document' as const) : kindOf(file),
  });
  if (canBeAlbum(files, asDocuments)) {
    const deliver = async (envelope: Envelope) => {
      const album = { ...envelope, ...wordingOf(chat, typed), files: await Promise.all(files.map(upload)) };
      return (await chat.host.client('sendAlbum', album)).messages[0]!;
    };
    return void (await post(chat, deliver, typed));
  }
  for (const [index, file] of files.entries()) {
    const caption = index === 0 ? typed : '';
    const deliver = async (envelope: Envelope) =>
      chat.host.client('sendFile', { ...envelope, ...wordingOf(chat, caption), ...(await upload(file)) });
    // Going on would clear the reason why a file was refused.
    if (!(await post(chat, deliver, caption))) return;
  }
}

export const sendDice = (chat: ChatModel, dice: string) =>
  post(chat, (envelope) => chat.host.client('sendMessage', { ...envelope, dice }));

/** Whether a link names a bot and starts it, so that it is opened here and not on the real platform. */
export function isDeepLink(chat: ChatModel | undefined, url: string): boolean {
  const { pattern, namesBot } = chat ? PLATFORMS[chat.target.platform].deepLinks : {};
  return Boolean(namesBot && pattern && url.match(pattern)?.[0] === url);
}

export const openLink = (chat: ChatModel, url: string) =>
  chat.inThread((id) => chat.host.client('openLink', { id, user: actorOf(chat.state), url }));

export const stopDraft = (chat: ChatModel, draftId: number) =>
  chat.inThread((id) => chat.host.client('stopDraft', { id, draftId }));

export async function pressKey(
  chat: ChatModel,
  { text, asks }: Keyboard['rows'][number][number],
): Promise<boolean> {
  if (asks === 'other') return refuseButton(chat, text);
  const { state } = chat;
  const keyboard = activeKeyboard(state);
  // In a group the answer is a reply, which is how it reaches a bot that is not shown every message.
  const asker =
    state.thread?.group &&
    (findRepliable(state, keyboard?.messageId) ??
      state.recent
        .filter(isInTopic(state))
        .findLast(({ role, service, isDeleted }) => role === 'assistant' && !service && !isDeleted));
  const contact = { phone: PHONE, name: nameOf(state, chat.target.user) };
  const content = asks ? { contact: { contact }, location: { location: GREENWICH } }[asks] : { text };
  const isStored = post(chat, ({ replyTo = asker?.id, ...envelope }) =>
    chat.host.client('sendMessage', { ...envelope, replyTo, ...content }),
  );
  if (keyboard?.isOneTime) chat.set(foldKeyboard(state, true));
  return isStored;
}

/** Answers a message that asks for the user's location. */
export const sendLocation = (chat: ChatModel, { id: replyTo }: Message) =>
  post(chat, (envelope) => chat.host.client('sendMessage', { ...envelope, replyTo, location: GREENWICH }));

export const refuseButton = (chat: ChatModel, text: string) =>
  chat.attempt(async () =>
    fail('not_simulated', `What “${text}” does is not simulated.`, 'The bot was told nothing.'),
  );

function onMessage(
  chat: ChatModel,
  message: Message,
  act: (subject: { id: string; user?: string; messageId: number }) => Promise<unknown>,
): Promise<boolean> {
  const user = actorOf(chat.state);
  return chat.inThread(() => act({ id: message.threadId, user, messageId: message.id }));
}

export const editMessage = (chat: ChatModel, message: Message, text: string) =>
  onMessage(chat, message, (subject) => chat.host.client('editMessage', { ...subject, text }));

export const deleteMessage = (chat: ChatModel, message: Message) =>
  onMessage(chat, message, (subject) => chat.host.client('deleteMessage', subject));

export const react = (chat: ChatModel, message: Message, emoji: string | undefined) =>
  onMessage(chat, message, (subject) => chat.host.client('react', { ...subject, emoji }));

export const vote = (chat: ChatModel, message: Message, options: number[]) =>
  onMessage(chat, message, (subject) => chat.host.client('vote', { ...subject, options }));

export const tickTask = (chat: ChatModel, message: Message, taskId: number, isDone: boolean) =>
  onMessage(chat, message, (subject) => chat.host.client('tickTask', { ...subject, taskId, isDone }));

export function pressButton(chat: ChatModel, message: Message, data: string): Promise<boolean> {
  return onMessage(chat, message, async (subject) => {
    const { pressId } = await chat.host.client('pressButton', { ...subject, button: data });
    chat.set({ presses: [...chat.state.presses, { id: pressId, messageId: message.id, data }] });
    setTimeout(() => {
      const presses = chat.state.presses.filter(({ id }) => id !== pressId);
      if (presses.length < chat.state.presses.length)
        chat.set({ presses, toast: { text: `${chat.target.bot} did not answer the press.` } });
    }, PRESS_WAIT_MS);
  });
}

/** A refusal shows in place of the results, since the user is only typing. */
export function askInline(chat: ChatModel, query: string): Promise<boolean> {
  return chat.inThread(async (id) => {
    const inline = await chat.host.client('askInline', { id, user: actorOf(chat.state), query }).then(
      ({ queryId }) => ({ query, id: queryId }),
      (error: unknown) => ({ query, problem: problemOf(error) }),
    );
    chat.set({ inline });
  });
}

export function chooseInline(chat: ChatModel, queryId: string, resultId: string): Promise<boolean> {
  void showLatest(chat);
  return chat.inThread((id) => chat.host.client('chooseInline', { id, queryId, resultId }));
}

export const setBlocked = (chat: ChatModel, blocked: boolean) =>
  chat.inThread((id) => chat.host.client('setBlocked', { id, blocked }));

export async function redeliver(chat: ChatModel, { threadId: id, id: messageId }: Message): Promise<void> {
  if (await chat.inThread(() => chat.host.client('redeliver', { id, messageId })))
    chat.set({ toast: { text: `${chat.target.bot} gets the message again.` } });
}

export function showCalls(chat: ChatModel, { threadId, id }: Message): void {
  if (chat.host.inspect) chat.host.inspect(threadId, id);
  else chat.set({ inspected: { messageId: id } });
}

export const clearFaults = (chat: ChatModel, faults: Fault[]) =>
  chat.attempt(() => Promise.all(faults.map(({ id }) => chat.host.client('clearFault', { id }))));

/** Without a member, it is about the bot. */
export const setMember = (
  chat: ChatModel,
  member: string | undefined,
  status: Input<'setMember'>['status'],
) => chat.inThread((id) => chat.host.client('setMember', { id, user: actorOf(chat.state), member, status }));

export const joinChat = (chat: ChatModel, user: string, link: string | undefined) =>
  chat.inThread((id) => chat.host.client('joinChat', { id, user, link }));

export async function upgradeGroup(chat: ChatModel): Promise<void> {
  if (await chat.inThread((id) => chat.host.client('upgradeGroup', { id }))) await chat.followUpgrade();
}
