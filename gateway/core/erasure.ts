import type { Change } from './changes.ts';
import type { Ledger } from './ledger.ts';
import { platformIdOf } from './message-text.ts';
import type { Message } from './message.ts';
import type { Thread } from './model.ts';
import type { State } from './state.ts';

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
  const threadIds = new Set(threads.filter(({ user, group }) => user === key && !group).map(({ id }) => id));
  const messages = threads.flatMap((thread) =>
    threadIds.has(thread.id) ? state.history(thread.id) : messagesOf(state, thread, key),
  );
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
    ...threads.flatMap((thread) => [...tracesIn(state, thread, key)]),
    { type: 'erase', threadIds: [...threadIds], messageIds: messages.map(({ id }) => id), user: key },
  ]);
  ledger.store.purge();
  return { threads: threadIds.size, messages: messages.length };
}

/** Where a resolver has named them in a private thread, what it has not yet resolved there is theirs too. */
function messagesOf(state: State, { id, group }: Thread, key: string): Message[] {
  const history = state.history(id);
  const isTheirAccount = !group && history.some(({ userKey }) => userKey === key);
  return history.filter(
    ({ userKey, user, originUser, service }) =>
      [userKey, user, originUser, service?.user].includes(key) || (isTheirAccount && !userKey),
  );
}

/** A group stays without them. Their reactions and votes go wherever they are, as in a forwarded poll. */
function* tracesIn(state: State, { id, group }: Thread, key: string): Generator<Change> {
  if (group?.members.some(({ user }) => user === key)) {
    const members = group.members.filter(({ user }) => user !== key);
    yield {
      type: 'amend-thread',
      id,
      fields: { group: { ...group, members }, user: members[0]?.user ?? key },
    };
  }
  for (const { id: messageId, reactions, poll, acts } of state.history(id)) {
    const kept = acts?.filter((act) => act.user !== key && !('member' in act && act.member === key));
    if (kept?.length !== acts?.length) yield { type: 'amend-message', id: messageId, fields: { acts: kept } };
    if (reactions?.some(({ user }) => user === key)) {
      yield {
        type: 'amend-message',
        id: messageId,
        fields: { reactions: reactions.filter(({ user }) => user !== key) },
      };
    }
    if (poll?.options.some(({ voters }) => voters.includes(key))) {
      const options = poll.options.map(({ text, voters }) => ({
        text,
        voters: voters.filter((voter) => voter !== key),
      }));
      yield { type: 'amend-message', id: messageId, fields: { poll: { ...poll, options } } };
    }
  }
}
