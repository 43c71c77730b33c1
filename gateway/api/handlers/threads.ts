import { z } from 'zod';
import { Parties } from '../../actions/new-chat.ts';
import { Acting, actorIn, ById, defineRoute, NumericId } from '../../actions/route.ts';
import { fail, refuse } from '../../core/errors.ts';
import { IsoDate, PageSize, readHistory, readLater } from '../../core/history.ts';
import { involves } from '../../core/membership.ts';
import { termsOf } from '../../core/message-text.ts';
import { Message } from '../../core/message.ts';
import { Marker, Thread } from '../../core/model.ts';
import { rulesOf } from '../../core/platform.ts';
import { maskAll, nameSecrets } from '../../core/secrets.ts';
import { COMMAND_MENU } from '../../core/turns/commands.ts';
import { Flag, ThreadInfo } from '../schemas.ts';

const Limit = z.coerce.number<number>().pipe(PageSize).default(30);

export const THREAD_ROUTES = [
  defineRoute({
    name: 'listThreads',
    method: 'GET',
    path: '/threads',
    summary:
      'Groups, and the threads that hold a message, most recently used first. `user` also finds their groups',
    input: Parties.partial(),
    output: z.object({ threads: z.array(ThreadInfo) }),
    apply(filter, { core }) {
      const { state } = core.ledger;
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
  }),
  defineRoute({
    name: 'checkThread',
    method: 'GET',
    path: '/threads/:id',
    summary: 'Whether a thread holds a message',
    params: ById,
    output: z.object({ known: z.boolean() }),
    apply({ id }, { core, onCrash }) {
      try {
        return { known: core.threads.isKnown(id) };
      } catch (error) {
        // Never `known: false`, on which a client would drop the conversation.
        onCrash(error);
        return fail('check_failed', 'The thread could not be checked.', 'Keep it, and try again.');
      }
    },
  }),
  defineRoute({
    name: 'readMessages',
    method: 'GET',
    path: '/threads/:id/messages',
    summary: 'The newest messages that match and are older than the cursor, oldest first',
    params: ById,
    input: z.strictObject({
      limit: Limit,
      before: IsoDate.optional(),
      offset_id: NumericId.min(1).optional(),
      after_id: NumericId.min(0)
        .optional()
        .describe(
          'Reads forwards: the oldest messages that are newer than this one. `hasMore` then means newer ones.',
        ),
      q: z.string().optional(),
      masked: Flag.optional().describe(
        'For saving: the bot’s secrets give way to the names of their variables.',
      ),
    }),
    output: z.object({
      messages: z.array(Message),
      markers: z.array(Marker),
      hasMore: z.boolean(),
      thread: Thread,
    }),
    apply({ id, limit, before, offset_id: offsetId, after_id: afterId, q: text, masked }, { core }) {
      const [{ state }, thread] = [core.ledger, core.threads.get(id)];
      if (afterId !== undefined && (before ?? offsetId ?? text) !== undefined)
        refuse(
          'after_id reads forwards, and before, offset_id and q read backwards.',
          'Give it with limit alone.',
        );
      const page =
        afterId === undefined
          ? readHistory(state, thread, { limit, before, offsetId, text })
          : readLater(state, thread, afterId, limit);
      return masked ? maskAll({ ...page, thread }, nameSecrets) : { ...page, thread };
    },
  }),
  defineRoute({
    name: 'countMessages',
    method: 'GET',
    path: '/threads/:id/counts',
    summary: 'How many replies are newer than a message, and how many messages wait for the bot',
    params: ById,
    input: z.strictObject({ after_id: NumericId.min(0).default(0) }),
    output: z.object({ replies: z.int(), queued: z.int() }),
    apply({ id, after_id: afterId }, { core }) {
      const history = core.ledger.state.history(core.threads.get(id).id);
      return {
        replies: history.filter((message) => message.id > afterId && message.role === 'assistant').length,
        queued: history.filter(({ delivery }) => delivery === 'queued').length,
      };
    },
  }),
  defineRoute({
    name: 'searchMessages',
    method: 'GET',
    path: '/messages',
    summary: 'Searches all history for messages with every word and "quoted phrase". Newest first',
    input: z.strictObject({ q: z.string().min(1, 'is empty'), limit: Limit }),
    output: z.object({ hits: z.array(z.object({ message: Message, thread: Thread })), hasMore: z.boolean() }),
    apply({ q, limit }, { core }) {
      const [{ state }, text] = [core.ledger, termsOf(q)];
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
  }),
  defineRoute({
    name: 'listCommands',
    method: 'GET',
    path: '/threads/:id/commands',
    summary: 'The command menu that the user sees',
    params: ById,
    input: Acting,
    output: z.object({
      commands: z.array(z.object({ command: z.string(), description: z.string() })),
      app: z.string().optional().describe('The label of the menu button, if that opens a Mini App.'),
    }),
    apply(input, { core, wires }) {
      const { thread, user } = actorIn(core, input);
      if (core.directory.hasHandler(thread.bot)) return { commands: COMMAND_MENU };
      const commands = rulesOf(core.platforms, thread.platform).commandMenu?.(thread, user) ?? [];
      return { commands, app: wires[thread.platform].miniApps?.menuLabel(thread) };
    },
  }),
  defineRoute({
    name: 'stopTurn',
    method: 'POST',
    path: '/threads/:id/stop',
    summary: 'Ends a handler’s turn, silently',
    params: ById,
    output: z.object({ stopped: z.boolean() }),
    apply: ({ id }, { core, handlerBots }) => ({ stopped: handlerBots.stopTurn(core.threads.get(id)) }),
  }),
];
