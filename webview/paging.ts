import { fail, problemOf } from '../gateway/core/errors.ts';
import type { ChatModel } from './chat-model.ts';
import { findMessage, isInTopic } from './chat-state.ts';
import { PAGE_SIZE, windowOf, withEarlier, withLater } from './message-window.ts';

// Moving through a thread's history.

/** Adds a page at one end of what is shown. After a failure, it waits for the user to try again. */
export async function loadMore(chat: ChatModel, end: 'earlier' | 'later'): Promise<void> {
  const { isPaging, loadProblem, gatewayProblem, shown: asked } = chat.state;
  if (isPaging || loadProblem || gatewayProblem) return;
  chat.set({ isPaging: true });
  await chat.enqueue(async () => {
    const { thread, shown } = chat.state;
    const edgeOf = ({ messages }: typeof shown) => messages.at(end === 'earlier' ? 0 : -1)?.id;
    const edge = edgeOf(shown);
    // A jump or another thread may have come first.
    if (!thread || edge !== edgeOf(asked)) return chat.set({ isPaging: false });
    try {
      const cursor = end === 'earlier' ? { offset_id: edge } : { after_id: edge };
      const page = await chat.host.client('readMessages', { id: thread.id, limit: PAGE_SIZE, ...cursor });
      const extend = end === 'earlier' ? withEarlier : withLater;
      chat.set({ shown: extend(shown, page, isInTopic(chat.state)), isPaging: false });
    } catch (error) {
      chat.set({ loadProblem: problemOf(error), isPaging: false });
    }
  });
}

export function showLatest(chat: ChatModel): Promise<boolean> {
  return chat.inThread(async (id) => {
    const { shown } = chat.state;
    const page = shown.hasLater && (await chat.host.client('readMessages', { id, limit: PAGE_SIZE }));
    chat.set({ shown: page ? windowOf(page) : shown, jump: {}, isAway: false });
  });
}

/** Reads only the pages around the message, however far back it is. */
export function reveal(chat: ChatModel, threadId: string, messageId: number): Promise<boolean> {
  if (threadId !== chat.state.threadId) void chat.open(threadId);
  return chat.inThread(async (id) => {
    const isWanted = (message: { id: number }) => message.id === messageId;
    let { shown } = chat.state;
    if (!shown.messages.some(isWanted)) {
      const [earlier, later] = await Promise.all([
        chat.host.client('readMessages', { id, limit: PAGE_SIZE, offset_id: messageId + 1 }),
        chat.host.client('readMessages', { id, limit: PAGE_SIZE, after_id: messageId }),
      ]);
      shown = withLater(windowOf(earlier), later, () => true);
    }
    const { topicId } =
      shown.messages.find(isWanted) ??
      fail('unknown_message', 'That message is no longer in this thread.', 'It was cleared or erased.');
    chat.host.saveDraft(chat.target, { topicId });
    chat.set({ shown, topicId, jump: { messageId }, isAway: true });
  });
}

/** Fetches a message that a reply refers to. Without it, the reply only says "An earlier message". */
export function loadQuoted(chat: ChatModel, messageId: number): Promise<void> {
  return chat.enqueue(async () => {
    const { thread, quoted } = chat.state;
    if (!thread || findMessage(chat.state, messageId)) return;
    await chat.host.client('readMessages', { id: thread.id, limit: 1, offset_id: messageId + 1 }).then(
      ({ messages: [found] }) => found?.id === messageId && chat.set({ quoted: [...quoted, found] }),
      () => {},
    );
  });
}
