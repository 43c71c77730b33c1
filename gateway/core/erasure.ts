import type { Change } from './changes.ts';
import { answersInGroups } from './group-answers.ts';
import type { Ledger } from './ledger.ts';
import { platformIdOf } from './message-text.ts';
import { Message } from './message.ts';
import type { Thread } from './model.ts';
import type { State } from './state.ts';
import { belongsTo } from './user-key.ts';

/** Empties a thread, on disk too. The thread and its user's transcript stay. */
export function clearThread(ledger: Ledger, { id }: Thread): void {
  const { state } = ledger;
  ledger.commit(
    { type: 'erase', threadIds: [], messageIds: state.history(id).map((message) => message.id) },
    { type: 'amend-thread', id, fields: { markersAfter: state.lastMarkerId } },
    ledger.marker({ kind: 'cleared', threadId: id }),
  );
  ledger.store.purge();
}

/** Removes all that a user said and was told. `key` is a simulated user's, or one that a resolver gave. */
export function eraseUser(ledger: Ledger, key: string): { threads: number; messages: number } {
  const { state } = ledger;
  const threads = [...state.threads.values()];
  const threadIds = new Set(threads.filter((thread) => isOnlyTheirs(thread, key)).map(({ id }) => id));
  const groups = threads.filter(({ id, group }) => group && !threadIds.has(id));
  const theirs = threads.flatMap((thread) =>
    threadIds.has(thread.id) ? state.history(thread.id) : messagesOf(state, thread, key),
  );
  const histories = groups
    .filter(({ group }) => group?.members.some(({ user }) => user === key))
    .map(({ id }) => state.history(id));
  const messages = [...new Set([...theirs, ...answersInGroups(histories, theirs, key)])];
  const erased = new Set(messages.map((message) => `${message.threadId}/${platformIdOf(message)}`));

  // A resolver may have filed their words under another key, and an expired transcript is still on disk.
  const transcripts = Array.from(state.transcripts.values(), ({ userKey, entries }) => ({
    type: 'untranscribe' as const,
    userKey,
    entryIds: entries
      .filter(
        ({ threadId, platformMessageId }) =>
          userKey === key || threadIds.has(threadId) || erased.has(`${threadId}/${platformMessageId}`),
      )
      .map(({ id }) => id),
  }));
  ledger.commitAll([
    ...transcripts.filter(({ entryIds }) => entryIds.length > 0),
    ...groups.filter(({ user }) => user === key).map((group) => handOver(group, key)),
    { type: 'erase', threadIds: [...threadIds], messageIds: messages.map(({ id }) => id), user: key },
  ]);
  ledger.store.purge();
  return { threads: threadIds.size, messages: messages.length };
}

/** A business chat is private, so it goes with either of its two people. */
function isOnlyTheirs({ user, group }: Thread, key: string): boolean {
  const theirs = (group?.members ?? []).map((member) => member.user === key);
  return group?.business ? theirs.includes(true) : user === key && !theirs.includes(false);
}

/** Where a resolver has named them in a private thread, what it has not yet resolved there is theirs too. */
function messagesOf(state: State, { id, group }: Thread, key: string): Message[] {
  const history = state.history(id);
  const isTheirAccount = !group && history.some(({ userKey }) => userKey === key);
  return history.filter(
    (message) => belongsTo(Message, message, key) || (isTheirAccount && !message.userKey),
  );
}

/** A group that they made stays, under its next member. */
function handOver({ id, group }: Thread, key: string): Change {
  return {
    type: 'amend-thread',
    id,
    fields: { user: group?.members.find(({ user }) => user !== key)?.user },
  };
}
