import type { Rewind } from '../gateway/api/rewinds.ts';
import type { Message } from '../gateway/core/message.ts';
import type { ChatModel } from './chat-model.ts';
import type { ChatState } from './chat-state.ts';

// "Try again from here". The gateway does the work, and tells of it in events.

/** The latest rewind, if the thread in view is its old one or its new one. */
export const rewindInView = ({ rewind, threadId }: ChatState): Rewind | undefined =>
  threadId !== undefined && [rewind?.from.threadId, rewind?.threadId].includes(threadId) ? rewind : undefined;

/** It throws away what the bots have written, so each chat asks the first time. */
export function askToRewind(chat: ChatModel, message: Message): void {
  const { bot, mayRewind } = chat.state;
  if (mayRewind || !bot?.runsInCopy) void startRewind(chat, message);
  else chat.set({ rewinding: message });
}

export async function startRewind(chat: ChatModel, { threadId: id, id: messageId }: Message): Promise<void> {
  chat.set({ mayRewind: true });
  await chat.inThread(() => chat.host.client('rewind', { id, messageId, wait: false }));
}

export const endRewind = (chat: ChatModel) => chat.attempt(() => chat.host.client('endRewind', {}));
