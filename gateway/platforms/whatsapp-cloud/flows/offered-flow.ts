import { refuse } from '../../../core/errors.ts';
import type { FlowAnswers } from '../../../core/flow-answers.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { FlowProgress, FlowState, OfferedFlow } from '../../shared/flow-screens.ts';
import type { PlatformHost } from '../../shared/wire-platform.ts';
import { cloudRules } from '../rules.ts';
import type { Webhook } from '../webhook.ts';
import { endpointOf } from './endpoint.ts';
import { textOf } from './expressions.ts';
import { findFlow, FlowOffer, readFlowJson, type Fields } from './registry.ts';
import { FlowStop, stop } from './screen.ts';
import { FlowSession } from './session.ts';

export function offeredFlow(
  host: PlatformHost,
  webhook: Webhook | undefined,
  thread: Thread,
  message: Message,
): OfferedFlow {
  const { ledger, speakers } = host.core;
  const offer =
    FlowOffer.safeParse(message.native?.flow).data ??
    refuse('The message offers no flow.', 'Choose one that has a flow’s button.');
  const registered = findFlow(host, thread.bot, offer);

  /** WhatsApp disables the button once its flow has been sent. */
  function requireOpen(): void {
    speakers.requireMayWrite(thread, thread.user, 'send_messages');
    if (ledger.state.history(thread.id).some(({ flow, replyTo }) => flow && replyTo === message.id))
      refuse('This flow has been sent already.', 'Have the bot offer it again.');
  }

  function send(flow: FlowAnswers, response: Fields): FlowProgress {
    requireOpen();
    const { flow_token: _token, ...shown } = response;
    const lines = Object.entries(shown).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}: ${[value].flat().map(textOf).join(', ')}`,
    );
    const text = Array.from(['Response sent', ...lines].join('\n'))
      .slice(0, cloudRules.maxTextLength)
      .join('');
    const draft = { text, replyTo: message.id, flow, native: { response } };
    return { sent: { ...speakers.say(thread, thread.user, draft) } };
  }

  async function run(
    work: (session: FlowSession) => Promise<void>,
    state?: FlowState,
  ): Promise<FlowProgress> {
    const flow =
      registered ?? refuse('The flow has no screens here.', 'List it in "flows" in threadlab.json.');
    const endpoint = endpointOf(host, webhook, thread, flow);
    const session = new FlowSession(readFlowJson(host, flow), offer, endpoint, state);
    let error: string | undefined;
    try {
      await work(session);
      if (session.response) return send(session.given, session.response);
    } catch (thrown) {
      if (!(thrown instanceof FlowStop)) throw thrown;
      error = thrown.message;
    }
    if (!session.state.screen) return { error };
    const { title, shown } = session.screen;
    return { screen: { title, items: shown.map(({ item }) => item), state: session.state }, error };
  }

  requireOpen();
  return {
    open: async () => (registered ? run((session) => session.open()) : {}),
    move: ({ state, answers = {}, press }) =>
      run(async (session) => {
        const { screen } = state;
        const used = await session.fill(answers);
        if (session.response || state.screen !== screen) return;
        const missing = Object.keys(answers).find((key) => !used.includes(key));
        if (missing !== undefined) stop(`The screen ${screen} does not show "${missing}".`);
        if (press !== undefined) await session.press(press);
      }, state),
    async submit(given) {
      if (!registered) return send(given, { ...given.answers, flow_token: offer.token });
      return run(async (session) => {
        await session.open();
        await session.complete(given);
      });
    },
  };
}
