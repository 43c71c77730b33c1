import { checkSecureLink } from '../buttons.ts';
import type { Family } from '../call.ts';
import { badRequest, explained } from '../errors.ts';
import { Fields } from '../fields.ts';
import { checkResultId, parseInlineResult } from '../inline-results.ts';
import { tooOld } from '../open-queries.ts';
import type { Params } from '../params.ts';
import { nativeOf } from '../wire/message.ts';
import { inlineMessageIdOf } from '../wire/update.ts';

const MAX_TOAST_LENGTH = 200;
const MAX_RESULTS = 50;

export const queries = {
  answerCallbackQuery({ core, inbox, params, queries: open }) {
    const pressId = params.text('callback_query_id');
    const { threadId, event } = open.require(inbox, pressId, 'press');
    if ([...params.text('text')].length > MAX_TOAST_LENGTH) badRequest('MESSAGE_TOO_LONG');
    // Apart from games, only a link that starts a bot may be opened.
    const isGame = event.kind === 'press' && event.data === '';
    if (!isGame && !/^$|^(https?:\/\/)?t\.me\/\w+\?start/.test(params.text('url'))) badRequest('URL_INVALID');
    core.ledger.events.emit({
      type: 'toast',
      threadId,
      pressId,
      isAlert: params.boolean('show_alert'),
      ...params.pick('text', 'url'),
    });
    return true;
  },

  answerInlineQuery(call) {
    const { core, inbox, params } = call;
    const button = parseButton(params);
    const given = params.json('results', "can't parse JSON encoded inline query results") ?? [];
    if (!Array.isArray(given)) badRequest('expected an Array of inline query results');
    if (given.length > MAX_RESULTS) badRequest('too many inline query results specified');
    const parsed = given.map((result) => parseInlineResult(call, result));
    checkButton(button);
    const results = parsed.map((result) => result());
    const queryId = params.text('inline_query_id');
    const isUnheeded = call.queries.unheeded.has(queryId);
    if (!isUnheeded) call.queries.require(inbox, queryId, 'inline-query');
    results.forEach(checkResultId);
    if (new Set(results.map(({ id }) => id)).size < results.length) badRequest('RESULT_ID_DUPLICATE');
    return isUnheeded || core.inlineQueries.answer(queryId, results) || tooOld();
  },

  answerGuestQuery(call) {
    const { core, inbox, params } = call;
    const { threads, ledger } = core;
    params.required('result');
    const { draft } = parseInlineResult(
      call,
      params.json('result', "can't parse inline query result JSON object"),
    )();
    const query = ledger.state.findMessage(params.integer('guest_query_id'));
    const thread = query && ledger.state.thread(query.threadId);
    if (!query || thread?.bot !== inbox.bot || nativeOf(query).guestQuery !== 'open') return tooOld();
    threads.amend(query, { native: { ...query.native, guestQuery: 'answered' } });
    const answer = threads.recordOutbound(thread, {
      ...draft,
      author: inbox.bot,
      replyTo: query.id,
      topicId: query.topicId,
    });
    return { inline_message_id: inlineMessageIdOf(answer) };
  },
} satisfies Family;

/** The button above the results. It is checked, but not shown. */
interface ResultsButton {
  start?: string;
  url?: string;
}

function parseButton(params: Params): ResultsButton {
  const value = params.json('button', "can't parse inline query results button JSON object");
  if (value === undefined)
    return params.text('switch_pm_text') ? { start: params.text('switch_pm_parameter') } : {};
  return explained("can't parse inline query results button", () => {
    const button = new Fields(value, 'inlineQueryResultsButton must be an Object');
    button.string('text');
    if (button.has('start_parameter')) return { start: button.string('start_parameter') };
    if (button.has('web_app')) return { url: button.object('web_app').string('url') };
    return badRequest('inlineQueryResultsButton must have exactly one optional field');
  });
}

function checkButton({ start, url }: ResultsButton): void {
  if (url !== undefined) checkSecureLink(url, 'inline query button Web App', 'the Web App button');
  if (start === undefined) return;
  if (start === '') badRequest("can't use empty start_parameter");
  if (Buffer.byteLength(start) > 64) badRequest('too long start_parameter specified');
  if (/[^\w-]/.test(start)) badRequest('unallowed characters in start_parameter are used');
}
