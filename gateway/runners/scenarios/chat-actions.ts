import { fail } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import { attachmentOf } from './attachments.ts';
import { isFromBot, isFromUser } from './chat-log.ts';
import { keysOf } from './expectations.ts';
import { fold, readingsOf } from './patterns.ts';
import { Unmet, type Chat, type Stage } from './stage.ts';
import type { MessageRef, StepFields } from './steps.ts';
import { labelsOf, quote, showOutput } from './wording.ts';

export type ChatAction =
  | 'say'
  | 'press'
  | 'edit'
  | 'delete'
  | 'react'
  | 'vote'
  | 'redeliver'
  | 'block'
  | 'unblock'
  | 'addressing'
  | 'reset'
  | 'member';

/** What a step acts on if it names no message. */
interface Usual {
  description: string;
  test(message: Message): boolean;
}

const ownMessage = ({ user }: Chat): Usual => ({
  description: `a message from ${user}`,
  test: (message) => isFromUser(message) && (message.user ?? user) === user,
});

function lookUp({ log }: Chat, ref: MessageRef | undefined, usual: Usual): Message | undefined {
  const all = [...log.messages.values()];
  if (typeof ref === 'object') return all.filter(ref.from === 'bot' ? isFromBot : isFromUser)[ref.nth - 1];
  const holdsText = (message: Message) =>
    readingsOf(message).some((text) => fold(text).includes(fold(ref ?? '')));
  return all.findLast((message) => !message.isDeleted && usual.test(message) && holdsText(message));
}

/** Waits for the message, since the bot may be about to send it. */
async function find(stage: Stage, chat: Chat, ref: MessageRef | undefined, usual: Usual): Promise<Message> {
  const until = () => lookUp(chat, ref, usual);
  const ending = await stage.watch.wait({ until, isForOutput: true, timeoutMs: stage.timeoutMs() });
  const expected =
    typeof ref === 'object'
      ? `message ${ref.nth} from the ${ref.from}`
      : `${usual.description}${ref ? ` that holds ${quote(ref)}` : ''}`;
  return until() ?? unmet(chat, expected, stage.explain(ending));
}

function unmet({ name, log }: Chat, expected: string, why: string): never {
  const actual = log.outputs().map(showOutput).join('\n') || '(nothing)';
  throw new Unmet(`Expected ${expected} in the chat with ${name}, but ${why}.`, expected, actual);
}

async function topicNamed({ client }: Stage, { id, name }: Chat, topic: string): Promise<number> {
  const { thread } = await client('readMessages', { id, limit: 1 });
  return (
    thread.group?.topics?.find((other) => other.name === topic)?.id ??
    fail('scenario_invalid', `${name} has no topic "${topic}".`, 'Have the bot open it first.')
  );
}

/** A step looks at what the bot has said before it acts, since acting can open a new window. */
type Deed = () => Promise<unknown>;
type Plans = {
  [Name in ChatAction]: (stage: Stage, step: StepFields[Name], chat: Chat) => Deed | Promise<Deed>;
};

const on = ({ id, user }: Chat, message: Message) => ({ id, user, messageId: message.id });

/** The steps in which a user does something in a chat. */
export const CHAT_ACTIONS: Plans = {
  async say(stage, step, chat) {
    const { text, location, contact, fromBot } = step;
    const anything = { description: 'a message', test: () => true };
    const replyTo = step.replyTo && (await find(stage, chat, step.replyTo, anything)).id;
    const topicId = step.topic && (await topicNamed(stage, chat, step.topic));
    const sent = {
      id: chat.id,
      user: chat.user,
      text,
      replyTo: replyTo || undefined,
      topicId: topicId || undefined,
    };
    const file = await attachmentOf(step, stage.options.folder);
    return () =>
      file
        ? stage.client('sendFile', { ...sent, ...file })
        : stage.client('sendMessage', { ...sent, location, contact, fromBot });
  },

  async press(stage, { button, message: ref }, chat) {
    const { log, id, user } = chat;
    const hasButton = ({ buttons = [] }: Message) =>
      buttons.flat().some(({ text, data }) => text === button || data === button);
    const usual = { description: `a message with the button ${quote(button)}`, test: hasButton };
    const isKey = () => ref === undefined && keysOf(log).includes(button);
    const isNew = () => log.outputs().some(({ message }) => message && (hasButton(message) || isKey()));
    // An old button is pressed only once the bot is not about to offer a new one.
    const hasOld = isKey() || lookUp(chat, ref, usual);
    const patience = hasOld ? stage.finishing() : { isForOutput: true, timeoutMs: stage.timeoutMs() };
    const ending = ref === undefined ? await stage.watch.wait({ until: isNew, ...patience }) : undefined;
    const message = ending ? lookUp(chat, ref, usual) : await find(stage, chat, ref, usual);

    if (message && (labelsOf(message).includes(button) || !isKey())) {
      stage.story.add(`press ${performance.now()}`, `(${user} pressed ${quote(button)})`);
      return () => stage.client('pressButton', { ...on(chat, message), button });
    }
    if (!isKey()) unmet(chat, usual.description, stage.explain(ending!));
    const asks = log.keyboard?.rows.flat().find(({ text }) => text === button)?.asks;
    if (asks)
      fail('scenario_invalid', `"${button}" asks for something.`, 'Use "say" with a contact or a location.');
    return () => stage.client('sendMessage', { id, user, text: button });
  },

  async edit(stage, { text, message: ref }, chat) {
    const message = await find(stage, chat, ref, ownMessage(chat));
    return () => stage.client('editMessage', { ...on(chat, message), text });
  },

  async delete(stage, { message: ref }, chat) {
    const message = await find(stage, chat, ref, ownMessage(chat));
    return () => stage.client('deleteMessage', on(chat, message));
  },

  async react(stage, { emoji, message: ref }, chat) {
    const hasAnswer = ref === undefined && [...chat.log.messages.values()].some(isFromBot);
    const message = await find(stage, chat, ref, {
      description: 'a message',
      test: hasAnswer ? isFromBot : () => true,
    });
    return () => stage.client('react', { ...on(chat, message), emoji });
  },

  async vote(stage, { options: wanted, message: ref }, chat) {
    const message = await find(stage, chat, ref, {
      description: 'a poll',
      test: ({ poll }) => poll !== undefined,
    });
    const offered = message.poll?.options.map(({ text }) => text) ?? [];
    const missing = wanted.find((option) => !offered.includes(option));
    if (missing)
      unmet(chat, `a poll with the option ${quote(missing)}`, `it has ${offered.map(quote).join(', ')}`);

    return () =>
      stage.client('vote', { ...on(chat, message), options: wanted.map((text) => offered.indexOf(text)) });
  },

  async redeliver(stage, { message: ref }, chat) {
    const { id: messageId } = await find(stage, chat, ref, ownMessage(chat));
    // What the bot has yet to confirm is still on its first way.
    await stage.watch.wait({
      until: () => stage.watch.queued === 0,
      isForOutput: true,
      timeoutMs: stage.timeoutMs(),
    });
    return () => stage.client('redeliver', { id: chat.id, messageId });
  },

  block:
    ({ client }, _, { id }) =>
    () =>
      client('setBlocked', { id, blocked: true }),
  unblock:
    ({ client }, _, { id }) =>
    () =>
      client('setBlocked', { id, blocked: false }),
  addressing:
    ({ client }, { by }, { id }) =>
    () =>
      client('setAddressing', { id, addressing: by }),
  reset:
    ({ client }, { keepHistory }, { id }) =>
    () =>
      client('resetThread', { id, keepHistory }),
  member:
    ({ client }, { user: member, status, rights }, { id, user }) =>
    () =>
      client('setMember', { id, user, member, status, rights }),
};
