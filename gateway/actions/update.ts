import { z } from 'zod';
import { Username } from '../config/names.ts';
import { Native } from '../core/content.ts';
import { refuse } from '../core/errors.ts';
import { nestsTooDeeply } from '../core/limits.ts';
import { involves } from '../core/membership.ts';
import { Message } from '../core/message.ts';
import type { Thread } from '../core/model.ts';
import type { Draft } from '../core/threads.ts';
import { chatStep, defineAction } from './action.ts';
import { fields, mistake, where } from './fields.ts';
import { Acting, actorIn, ById, defineRoute, type Services } from './route.ts';

const Payload = Native.refine(
  (payload) => Object.keys(payload).length > 0,
  mistake('is empty', 'Give what the platform would send.'),
)
  .refine((payload) => !nestsTooDeeply(payload), mistake('is nested too deeply', 'Give a smaller one.'))
  .describe('What the platform sends, as JSON.');

const liveFields = {
  live: z
    .boolean()
    .optional()
    .describe('Its ids and times give way to this run’s, so that the bot can answer it in every way.'),
  botUsername: Username.optional().describe('With "live": the username by which the payload knows the bot.'),
};

const Delivering = Acting.extend({ payload: Payload, ...liveFields });

const refuseHandler = ({ bot }: Thread) =>
  refuse(`${bot} is a handler, which never sees a platform’s payloads.`, 'Use a bot with a command.');

/** A chat that the payload names is opened if need be, so that the bot can answer in it. */
function chatFor(input: z.infer<typeof Delivering> & { id: string }, services: Services): Thread {
  const { core, workspace, wires } = services;
  const { thread, user } = actorIn(core, input);
  if (!involves(thread, user)) refuse(`${user} is not in this chat.`, 'Act as one of its members.');
  if (core.directory.hasHandler(thread.bot) && !input.live) refuseHandler(thread);
  const named = wires[thread.platform].readRaw(input.payload);
  if (!named || named.account === thread.account) return thread;
  const { account, group } = named;
  const known = core.ledger.state.currentThread(thread, account);
  if (known) return known;
  if (group)
    return core.groups.open(thread, {
      ...group,
      address: account,
      users: [user],
      bot: { status: 'administrator' },
    });
  return core.threads.mintOn(
    thread,
    workspace.findPinnedUser(thread.platform, account)?.key ?? user,
    account,
  );
}

const findChat = defineRoute({
  name: 'openUpdateChat',
  method: 'POST',
  path: '/threads/:id/updates/chat',
  summary: 'The thread that a raw payload would go to: the chat that it names, or else this one',
  params: ById,
  input: Delivering,
  output: z.object({ threadId: z.string() }),
  apply: (input, services) => ({ threadId: chatFor(input, services).id }),
});

const route = defineRoute({
  name: 'sendUpdate',
  method: 'POST',
  path: '/threads/:id/updates',
  summary: 'Delivers a raw payload to the bot, for what is not modelled',
  params: ById,
  input: Delivering,
  output: Message,
  apply(input, services) {
    const { threads, directory } = services.core;
    const { payload, live, botUsername } = input;
    const thread = chatFor(input, services);
    const user = input.user && involves(thread, input.user) ? input.user : thread.user;
    // A handler gets the messages that a live payload brings, in place of the payload.
    const isHandler = directory.hasHandler(thread.bot);
    let received: Message | undefined;
    const receive = (chat: Thread, draft: Draft) =>
      (received = isHandler
        ? threads.recordInbound(chat, draft)
        : threads.recordStandIn(chat, 'user', draft));
    const raw =
      (live && services.wires[thread.platform].makeLive?.({ thread, user, payload, botUsername, receive })) ||
      payload;
    if (isHandler) return received ?? refuseHandler(thread);
    const text = `Raw update: ${Object.keys(raw).join(', ').slice(0, 100)}`;
    return threads.recordService(thread, { text, service: { kind: 'other' }, raw }, user);
  },
});

export const update = defineAction({
  routes: [route, findChat],
  steps: [
    chatStep({
      name: 'update',
      main: 'payload',
      mainIsMapping: true,
      fields: fields('The bot gets a raw payload, as given.', { payload: Payload, ...liveFields, ...where }),
      prompt: () => 'a raw update',
      describe: ({ payload }) => `delivers ${JSON.stringify(payload)}`,
      async chatOf({ payload, live }, chat, { call, participants }) {
        const { threadId } = await call(findChat, { id: chat.id, user: chat.user, payload, live });
        return threadId === chat.id ? chat : participants.chatWithId(threadId);
      },
      perform: ({ payload, live, botUsername }, { id, user }, { call }) =>
        call(route, { id, user, payload, live, botUsername }),
    }),
  ],
  export: { message: ({ raw }) => raw && { do: 'update', payload: raw } },
});
