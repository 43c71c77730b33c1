import { clearThread } from '../../core/erasure.ts';
import { fail, refuse } from '../../core/errors.ts';
import { readHistory, readLater, type HistoryPage } from '../../core/history.ts';
import { involves } from '../../core/membership.ts';
import { maskAll, nameSecrets } from '../../core/secrets.ts';
import type { Handlers, Services } from './services.ts';

export function threadHandlers({
  core: { ledger, threads, actions },
  workspace,
  handlerBots,
  onCrash,
}: Services) {
  const { state } = ledger;
  return {
    listThreads(filter) {
      const listed = [...state.threads.values()].flatMap((thread) => {
        const history = state.history(thread.id);
        const lastMessage = history.at(-1);
        const { bot = thread.bot, platform = thread.platform, user } = filter;
        const isWanted =
          bot === thread.bot &&
          platform === thread.platform &&
          (user === undefined || involves(thread, user));
        return (lastMessage || thread.group) && isWanted
          ? [{ ...thread, messageCount: history.length, lastMessage }]
          : [];
      });
      return { threads: listed.toSorted((a, b) => (b.lastMessage?.id ?? 0) - (a.lastMessage?.id ?? 0)) };
    },
    mintThread({ bot, platform, user }) {
      return { threadId: threads.mint(workspace.inbox(bot, platform), workspace.user(user).key).id };
    },
    openThread({ bot, platform, user, preferredId }) {
      const inbox = workspace.inbox(bot, platform);
      return { threadId: threads.present(inbox, workspace.user(user).key, preferredId).id };
    },
    checkThread({ id }) {
      try {
        return { known: threads.isKnown(id) };
      } catch (error) {
        // Never `known: false`, on which a client would drop the conversation.
        onCrash(error);
        return fail('check_failed', 'The thread could not be checked.', 'Keep it, and try again.');
      }
    },
    readMessages({ id, limit, before, offset_id: offsetId, after_id: afterId, q: text, masked }) {
      const thread = threads.get(id);
      const shown = (page: HistoryPage) =>
        masked ? maskAll({ ...page, thread }, nameSecrets) : { ...page, thread };
      if (afterId !== undefined) {
        if ((before ?? offsetId ?? text) !== undefined)
          refuse(
            'after_id reads forwards, and before, offset_id and q read backwards.',
            'Give it with limit alone.',
          );
        return shown(readLater(state, thread, afterId, limit));
      }
      return shown(readHistory(state, thread, { limit, before, offsetId, text }));
    },
    searchMessages({ q: text, limit }) {
      const hits = [...state.threads.values()]
        .flatMap((thread) =>
          readHistory(state, thread, { text, limit: limit + 1 }).messages.map((message) => ({
            message,
            thread,
          })),
        )
        .toSorted((a, b) => b.message.id - a.message.id);
      return { hits: hits.slice(0, limit), hasMore: hits.length > limit };
    },
    resetThread({ id, keepHistory }) {
      const thread = threads.get(id);
      const text = workspace.resetCommandOf(thread.bot);
      if (text !== undefined) actions.requireMayWrite(thread, thread.user, 'send_messages');
      if (!keepHistory) clearThread(ledger, thread);
      threads.reset(thread, text !== undefined || workspace.findBot(thread.bot)?.handler !== undefined);
      if (text !== undefined) actions.say(thread, thread.user, { text });
    },
    stopTurn: ({ id }) => ({ stopped: handlerBots.stopTurn(threads.get(id)) }),
  } satisfies Partial<Handlers>;
}
