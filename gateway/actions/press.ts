import { z } from 'zod';
import { fail, refuse } from '../core/errors.ts';
import { keyboardOf } from '../core/keyboards.ts';
import type { Message } from '../core/message.ts';
import { rulesOf } from '../core/platform.ts';
import { newQueryId } from '../core/speakers.ts';
import { keysOf } from '../driver/chat-log.ts';
import { varyingPartsOf } from '../driver/varying.ts';
import { labelsOf, quote } from '../driver/wording.ts';
import { chatStep, defineAction, detailsOf, type ExportContext } from './action.ts';
import { fields, message, Text, where } from './fields.ts';
import { Acting, ByMessage, defineRoute, targetIn } from './route.ts';
import { sendMessage } from './sending.ts';
import { failToFind, find, lookUp, on, refUnlessNewest } from './targets.ts';

const WAYS_TO_ANSWER = {
  location: 'Use "say" with a "location", and with "replyTo" for its message.',
  flow: 'Use "open flow" or "submit flow".',
};

const route = defineRoute({
  name: 'pressButton',
  method: 'POST',
  path: '/threads/:id/messages/:messageId/press',
  summary: 'Presses a button under a message. The bot’s answer comes as a `toast` event',
  params: ByMessage,
  input: Acting.extend({ button: z.string().describe('Its data, or its text.') }),
  output: z.object({ pressId: z.string() }),
  apply({ button, ...input }, { core }) {
    const { thread, user, message: target } = targetIn(core, input);
    const { speakers, ledger, platforms } = core;
    speakers.requirePresent(thread, user);
    const buttons = target.buttons?.flat() ?? [];
    const {
      data,
      asks,
      text: label,
      isPay,
      app,
    } = buttons.find((other) => other.data === button) ??
    buttons.find((other) => other.text === button) ??
    refuse(
      `The message has no button "${button}".`,
      `It has: ${buttons.map(({ text }) => text).join(', ') || 'none'}.`,
    );
    if (isPay) refuse(`"${button}" is a Pay button.`, 'Use "pay".');
    if (asks) refuse(`"${button}" asks for a ${asks}.`, WAYS_TO_ANSWER[asks]);
    if (app) refuse(`"${button}" opens a Mini App.`, 'Use "open app".');
    if (data === undefined)
      return refuse(`"${button}" sends nothing to the bot.`, 'Press a button that has data.');
    const [pressId, messageId] = [newQueryId(), target.id];
    if (rulesOf(platforms, thread.platform).pressIsReply) {
      speakers.say(thread, user, { text: label, replyTo: messageId, pressed: data });
      // No answer will come for the press itself.
      ledger.events.emit({ type: 'toast', threadId: thread.id, pressId, isAlert: false });
    } else {
      const events = [{ kind: 'press', messageId, user, id: pressId, data } as const];
      ledger.commitAll(speakers.act(thread, { kind: 'press', user, messageId, label, data }, events));
    }
    return { pressId };
  },
});

const step = chatStep({
  name: 'press',
  aliases: ['click', 'tap'],
  main: 'button',
  fields: fields('A user presses a button, by default on the newest message that has it.', {
    button: Text,
    message,
    ...where,
  }),
  timing: 'follow-up',
  prompt: ({ button }) => `a press of ${quote(button)}`,
  describe: ({ button }, userName) => `${userName} presses ${quote(button)}`,
  async perform({ button, message: ref }, chat, { call, waiter }) {
    const { log, id, user } = chat;
    const hasButton = ({ buttons = [] }: Message) =>
      buttons.flat().some(({ text, data }) => text === button || data === button);
    const usual = { description: `a message with the button ${quote(button)}`, test: hasButton };
    const isKey = () => ref === undefined && keysOf(chat).includes(button);
    const isNew = () =>
      log.outputs().some((output) => output.message && (hasButton(output.message) || isKey()));
    // An old button is pressed only once the bot is not about to offer a new one.
    const hasOld = isKey() || lookUp(chat, ref, usual);
    const ending = ref === undefined && (await (hasOld ? waiter.forPause(isNew) : waiter.forOutput(isNew)));
    const target = ending ? lookUp(chat, ref, usual) : await find(waiter, chat, ref, usual);

    if (target && (labelsOf(target).includes(button) || !isKey()))
      return call(route, { ...on(chat, target), button });
    if (ending && !isKey()) failToFind(chat, usual.description, waiter.explain(ending));
    const keyboard = keyboardOf(log.thread!, user);
    const key = keyboard?.rows.flat().find(({ text }) => text === button);
    if (key?.app) fail('scenario_invalid', `"${button}" opens a Mini App.`, 'Use "send data" or "open app".');
    if (key?.asks)
      fail('scenario_invalid', `"${button}" asks for something.`, 'Use "say" with a contact or a location.');
    // In a group a key is sent as a reply, so that a bot in privacy mode gets it.
    const brought = log.thread?.group ? log.messages.get(keyboard?.messageId ?? 0) : undefined;
    return call(sendMessage, {
      id,
      user,
      text: button,
      replyTo: brought?.isDeleted ? undefined : brought?.id,
    });
  },
});

/** By its label, unless only its data tells it from the others or stays the same. */
function stepFor(messageId: number, label: string, data: string, context: ExportContext) {
  const target = context.message(messageId);
  const namesakes = target?.buttons?.flat().filter(({ text }) => text === label) ?? [];
  const labelVaries = varyingPartsOf(label).length > 0 && varyingPartsOf(data).length === 0;
  const ref = refUnlessNewest(messageId, context);
  return { do: 'press', button: namesakes.length > 1 || labelVaries ? data : label, message: ref } as const;
}

export const press = defineAction({
  routes: [route],
  steps: [step],
  export: {
    message: ({ pressed, replyTo, text }, context) =>
      pressed === undefined || replyTo === undefined ? undefined : stepFor(replyTo, text, pressed, context),
    act(act, context) {
      const details = detailsOf(act, 'press', { messageId: z.int(), label: z.string(), data: z.string() });
      return details && stepFor(details.messageId, details.label, details.data, context);
    },
  },
});
