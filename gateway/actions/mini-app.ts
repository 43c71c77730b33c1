import { z } from 'zod';
import { fail, messageOf, refuse, ThreadlabError } from '../core/errors.ts';
import { Message } from '../core/message.ts';
import type { Thread } from '../core/model.ts';
import { invoiceLinkTo, invoiceSlugIn } from '../core/paying.ts';
import { mapTexts } from '../core/secrets.ts';
import type { Chat } from '../driver/chat-log.ts';
import { textTester } from '../driver/patterns.ts';
import { Unmet } from '../driver/waiter.ts';
import { quote } from '../driver/wording.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { Launch } from '../platforms/shared/mini-apps.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { fields, given, message, mistake, Part, Text, timeout, where } from './fields.ts';
import { Acting, actorIn, ById, defineRoute, type Services } from './route.ts';
import { failToFind, find, lookUp, refUnlessNewest } from './targets.ts';

const MAX_TIMER_MS = 2 ** 31 - 1;

function appsIn({ wires }: Services, { platform }: Thread) {
  return (
    wires[platform].miniApps ??
    refuse(`${PLATFORMS[platform].title} has no Mini Apps.`, 'Use a chat on another platform.')
  );
}

const open = defineRoute({
  name: 'openApp',
  method: 'POST',
  path: '/threads/:id/app',
  summary: 'Opens a Mini App from a message’s button, or else from a key or the menu button',
  params: ById,
  input: z.strictObject({
    messageId: z.int().optional(),
    button: Text.optional().describe('Its label. By default, the first that opens one.'),
    isMenu: z.boolean().optional().describe('It is the menu button, whatever keys there are.'),
    theme: z.record(z.string(), z.string()).optional().describe('Its `themeParams`.'),
  }),
  output: Launch,
  apply({ id, messageId, ...opening }, services) {
    const { threads } = services.core;
    const thread = threads.get(id);
    const holder = messageId === undefined ? undefined : threads.message(thread, messageId);
    return appsIn(services, thread).open(thread, { ...opening, message: holder });
  },
});

const sendData = defineRoute({
  name: 'sendAppData',
  method: 'POST',
  path: '/threads/:id/app/data',
  summary: 'Does what `sendData` does in a Mini App that was opened from a key',
  params: ById,
  input: z.strictObject({
    data: z.string(),
    launchId: z.string().optional(),
    button: Text.optional().describe('Without a launch, the label of the key. By default, the first.'),
  }),
  output: Message,
  apply({ id, data, ...from }, services) {
    const thread = services.core.threads.get(id);
    return appsIn(services, thread).sendData(thread, data, from);
  },
});

const requestFields = {
  path: Text.describe('From the page’s address. Here and below, ${initData} and ${queryId} are filled in.'),
  method: z
    .enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE'])
    .optional()
    .describe('By default, POST with a body, and else GET.'),
  headers: z.record(z.string(), z.string()).optional(),
  json: z.unknown().optional(),
  body: Text.optional(),
};

const callApp = defineRoute({
  name: 'callApp',
  method: 'POST',
  path: '/threads/:id/app/:launchId/requests',
  summary: 'Makes a request to an open Mini App’s own server, as its page would',
  params: ById.extend({ launchId: z.string() }),
  input: z.strictObject({ ...requestFields, timeoutMs: z.int().min(0).max(MAX_TIMER_MS).default(10_000) }),
  output: z.object({ status: z.int(), text: z.string() }),
  async apply({ id, launchId, path, method, timeoutMs, ...parts }, services) {
    const thread = services.core.threads.get(id);
    const { url, problem, initData, queryId = '' } = appsIn(services, thread).find(thread, launchId);
    if (!url) return refuse(problem!.message, problem!.fix);
    const fill = (text: string, spell = (value: string) => value) =>
      text.replace(/\$\{(initData|queryId)\}/g, (_, name) => spell(name === 'initData' ? initData : queryId));
    const target = URL.parse(fill(path, encodeURIComponent), url);
    if (target?.origin !== new URL(url).origin)
      refuse('That is not a path on the Mini App’s server.', 'Give one such as /api/order.');
    const { json, headers, body = JSON.stringify(json) } = mapTexts(parts, (text) => fill(text));
    try {
      const request = new Request(target, {
        method: method ?? (body === undefined ? 'GET' : 'POST'),
        headers,
        body: body === undefined ? body : Buffer.from(body),
        redirect: 'manual',
        signal: AbortSignal.timeout(timeoutMs),
      });
      if (json !== undefined && !request.headers.has('content-type'))
        request.headers.set('content-type', 'application/json');
      const response = await fetch(request);
      return { status: response.status, text: await response.text() };
    } catch (error) {
      if ((error as Error).name === 'TimeoutError')
        return { status: 504, text: `No answer within ${timeoutMs} ms.` };
      return refuse(`The request failed: ${messageOf(error)}`, 'Check its method, its headers and its body.');
    }
  },
});

const share = defineRoute({
  name: 'sharePrepared',
  method: 'POST',
  path: '/threads/:id/shares',
  summary: 'Sends a message that the bot has prepared for the user, as `shareMessage` does in a Mini App',
  params: ById,
  input: Acting.extend({ preparedId: Text.optional().describe('By default, the newest.') }),
  output: Message,
  apply({ preparedId, ...input }, services) {
    const { thread, user } = actorIn(services.core, input);
    return appsIn(services, thread).share(thread, user, preparedId);
  },
});

const opensApp = (label?: string) => (button: { text: string; app?: string }) =>
  button.app !== undefined && button.text === (label ?? button.text);

/** The id of the message that brought the keyboard, if that has such a key. */
function keyboardWith({ log: { thread } }: Chat, label?: string): number | undefined {
  const { rows = [], messageId = 0 } = thread?.keyboard ?? {};
  return rows.flat().some(opensApp(label)) ? messageId : undefined;
}

const describeButton = (kind: string, label?: string) =>
  `a ${kind}${label ? ` ${quote(label)}` : ''} that opens a Mini App`;

const openStep = chatStep({
  name: 'open app',
  aliases: ['open mini app'],
  main: 'button',
  fields: fields('A user opens a Mini App, by default from the newest button for one. No page is loaded.', {
    button: Text.optional().describe('The label of a message’s button, a key or the menu button.'),
    message,
    ...where,
  }),
  hasAnswer: true,
  describe: ({ button }, userName) => `${userName} opens ${button ? quote(button) : 'the Mini App'}`,
  async perform({ button, message: ref }, chat, { call, waiter }) {
    const test = ({ buttons = [] }: Message) => buttons.flat().some(opensApp(button));
    const usual = { description: describeButton('button', button), test };
    if (!ref) await waiter.forPause(() => lookUp(chat, ref, usual) ?? keyboardWith(chat, button));
    const holder = ref ? await find(waiter, chat, ref, usual) : lookUp(chat, ref, usual);
    const messageId = ref || (holder?.id ?? 0) > (keyboardWith(chat, button) ?? 0) ? holder?.id : undefined;
    const launch = await call(open, { id: chat.id, messageId, button }).catch((error: unknown) => {
      const isMissing = error instanceof ThreadlabError && error.problem.code === 'unknown_button';
      return isMissing ? failToFind(chat, usual.description, 'there is none') : Promise.reject(error);
    });
    chat.log.app = { launch };
    return { initData: launch.initData, queryId: launch.queryId, url: launch.url };
  },
});

const dataStep = chatStep({
  name: 'send data',
  main: 'data',
  fields: fields('A user opens a Mini App from a key of the keyboard, and it calls sendData.', {
    data: Text.optional(),
    json: z.unknown().optional().describe('In place of `data`, a value that is sent as JSON.'),
    button: Text.optional().describe('The label of the key. By default, the first that opens a Mini App.'),
    ...where,
  }).refine(
    (step) => given(step, 'data', 'json').length === 1,
    mistake('needs one thing to send', 'Give it either "data" or "json".'),
  ),
  prompt: () => 'data from a Mini App',
  async perform({ data, json, button }, chat, { call, waiter }) {
    const isOffered = () => keyboardWith(chat, button) !== undefined;
    const ending = await waiter.forOutput(isOffered);
    if (!isOffered()) failToFind(chat, describeButton('key', button), waiter.explain(ending));
    await call(sendData, { id: chat.id, data: data ?? JSON.stringify(json), button });
  },
});

const callStep = chatStep({
  name: 'call app',
  main: 'path',
  fields: fields(
    'The open Mini App makes a request to its own server. It fails on a status of 400 or more.',
    {
      ...requestFields,
      status: z.int().optional().describe('The answer must have this status instead.'),
      text: Part.optional().describe('The answer must hold this text. Text between slashes is a pattern.'),
      timeout,
      ...where,
    },
  ).refine(
    (step) => given(step, 'json', 'body').length < 2,
    mistake('has two bodies', 'Give it either "json" or "body".'),
  ),
  hasAnswer: true,
  describe: ({ path }, userName) => `${userName}’s Mini App calls ${quote(path)}`,
  async perform(step, { id, log }, { call, waiter }) {
    const { path, method, headers, json, body, status, text } = step;
    const app =
      log.app ?? fail('scenario_invalid', 'No Mini App is open in this chat.', 'Use "open app" first.');
    const timeoutMs = Math.min(waiter.timeoutMs(step), MAX_TIMER_MS);
    const answer = await call(callApp, {
      id,
      launchId: app.launch.id,
      path,
      method,
      headers,
      json,
      body,
      timeoutMs,
    });
    const slug = invoiceSlugIn(answer.text.replaceAll('\\/', '/'));
    if (slug) app.invoiceLink = invoiceLinkTo(slug);
    const hasStatus = status === undefined ? answer.status < 400 : answer.status === status;
    if (hasStatus && textTester({ text })(answer.text)) return answer;
    const expected = `${status ?? 'success'}${text ? ` with ${quote(text)}` : ''}`;
    const actual = `${answer.status} ${quote(answer.text)}`;
    const cause = app.launch.caveat ? ` ${app.launch.caveat}` : '';
    throw new Unmet(`Expected ${expected} from ${quote(path)}, but got ${actual}.${cause}`, expected, actual);
  },
});

const shareStep = chatStep({
  name: 'share',
  main: 'id',
  fields: fields('A user shares a message that the bot has prepared for them, by default the newest.', {
    id: Text.optional(),
    ...where,
  }),
  perform: ({ id: preparedId }, { id, user }, { call }) => call(share, { id, user, preparedId }),
});

export const miniApp = defineAction({
  routes: [open, sendData, callApp, share],
  steps: [openStep, dataStep, callStep, shareStep],
  export: {
    act(act, context) {
      const sent = detailsOf(act, 'app-data', { button: z.string(), data: z.string() });
      if (sent) return { do: 'send data', ...sent };
      const opened = detailsOf(act, 'open-app', { button: z.string(), messageId: z.int().optional() });
      if (!opened) return undefined;
      context.note('What a Mini App asked of its own server is not replayed.');
      context.advise('Add a Mini App’s requests with "call app".');
      return {
        do: 'open app',
        button: opened.button,
        message: refUnlessNewest(opened.messageId ?? 0, context),
      };
    },
  },
});
