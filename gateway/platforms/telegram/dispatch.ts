import { ThreadlabError } from '../../core/errors.ts';
import type { Thread } from '../../core/model.ts';
import type { Flow } from '../../network/flow.ts';
import { runCall } from '../../network/http.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { findBusinessChat, findOwner } from './business.ts';
import type { Call } from './call.ts';
import { findThread } from './chats.ts';
import { injectedError, notSimulated, TelegramError, toTelegramError } from './errors.ts';
import { METHODS } from './methods/index.ts';
import { REAL_METHODS, SEND_METHODS } from './real-methods.ts';

const MAX_NAME_LENGTH = 64;
const QUERY_IDS = ['callback_query_id', 'inline_query_id', 'shipping_query_id', 'pre_checkout_query_id'];

/** Runs a method, if the faults let it, and gives the body of the answer. */
export function dispatch(call: Call, name: string, host: PlatformHost): Promise<object | undefined> {
  const method = REAL_METHODS.get(name.toLowerCase());
  // A mistyped URL may have a token where the method should be.
  const flow = open(call, method ?? name.replace(/\W.*/s, '').slice(0, MAX_NAME_LENGTH));
  return runCall(host, flow, call.cut, {
    async run() {
      if (!method) throw new TelegramError(404, 'Not Found: method not found');
      const run = METHODS.get(method) ?? notSimulated(method);
      return { ok: true, result: await (method === 'getUpdates' ? poll(call, flow, run) : run(call)) };
    },
    inject: injectedError,
    // The core's own checks are a last line, for what no rule here has caught.
    explain: (error) =>
      error instanceof ThreadlabError && error.problem.code === 'invalid_request'
        ? new TelegramError(400, `Bad Request: ${error.problem.message}`)
        : toTelegramError(error, host.onCrash),
    // Writing to a pinned user may just have opened it.
    threadId: () => threadOf(call)?.id,
  });
}

function open(call: Call, method: string): Flow {
  const { network, inbox, params, core, isInAnswer } = call;
  const isPoll = method === 'getUpdates';
  const thread = isPoll ? undefined : threadOf(call);
  const flow = network.open({
    ...inbox,
    direction: 'from-bot',
    method,
    isSend: SEND_METHODS.has(method),
    threadId: thread?.id,
    request: params.given,
    isRoutine: isPoll,
    outlivesBot: isInAnswer,
  });
  const subject = thread && core.ledger.state.findMessage(params.integer('message_id'));
  if (subject && subject.threadId === thread.id) flow.link(thread.id, subject.id);
  if (thread?.group?.topics) flow.call.topicId = topicOf(call, thread);
  return flow;
}

/** The topic that a call names, or else that of the message which it changes or replies to. */
function topicOf({ params, core }: Call, thread: Thread): number | undefined {
  const reply = params.json('reply_parameters') as { message_id?: unknown } | null | undefined;
  const ids = [reply?.message_id, params.text('reply_to_message_id'), params.text('message_id')];
  const messages = ids.map((id) => core.ledger.state.findMessage(Number(id)));
  return (
    params.integer('message_thread_id') || messages.find((each) => each?.threadId === thread.id)?.topicId
  );
}

/** A poll that was held may have lost its bot, and must not then push a newer one aside. */
async function poll(call: Call, flow: Flow, run: (call: Call) => unknown): Promise<unknown> {
  const unwatch = call.network.watchConnection(() => flow, call.cut);
  try {
    return call.hasHungUp() ? [] : await run(call);
  } finally {
    unwatch();
    if (call.hasHungUp()) flow.lose('The bot hung up');
  }
}

function threadOf(call: Call): Thread | undefined {
  const { params, queries, inbox, core } = call;
  const queryId = QUERY_IDS.map((name) => params.text(name)).find(Boolean);
  const query = queryId && queries.find(inbox, queryId);
  if (query) return core.ledger.state.threads.get(query.threadId);
  const owner = params.text('business_connection_id') ? findOwner(call) : undefined;
  return owner ? (findBusinessChat(call, owner) ?? owner) : findThread(call);
}
