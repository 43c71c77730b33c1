import { ACTION_ROUTES } from '../../gateway/actions/index.ts';
import { Config } from '../../gateway/config/schema.ts';
import { createCore } from '../../gateway/core/core.ts';
import { State } from '../../gateway/core/state.ts';
import { telegramRules } from '../../gateway/platforms/telegram/rules.ts';
import { whatsappRules } from '../../gateway/platforms/whatsapp/rules.ts';

export const INBOX = { bot: 'shop', platform: 'telegram' };

function memoryStore() {
  const state = new State();
  return {
    state,
    commit: (changes) => changes.forEach((change) => state.apply(change)),
    purge() {},
    saveFile: () => 'file',
  };
}

/** A core whose real time stands still until the test moves `realTime.now`. */
export function makeCore({ store = memoryStore(), transcripts = {}, hasHandler = false } = {}) {
  const realTime = { now: Date.parse('2026-03-01T12:00:00Z') };
  const core = createCore({
    store,
    platforms: { telegram: telegramRules, whatsapp: whatsappRules },
    directory: {
      userKeyOf: (user) => (user === 'stranger' ? null : user),
      nameOf: (user) => user,
      pinnedAccountOf: (user) => (user === 'pinned' ? '42' : undefined),
      hasHandler: () => hasHandler,
    },
    transcriptPolicy: () => ({ ...Config.parse({ bots: [] }).transcripts, ...transcripts }),
    realNow: () => realTime.now,
  });
  return {
    ...core,
    realTime,
    state: store.state,
    say: (thread, text) => core.threads.recordInbound(thread, { author: 'Ada', text }),
    /** Does something to a message, as the control API's route of that name does. */
    act: (operation, thread, user, message, input = {}) =>
      void ACTION_ROUTES.find(({ name }) => name === operation).apply(
        { id: thread.id, user, messageId: message.id, ...input },
        { core },
      ),
    answer: (thread, text) => core.threads.recordOutbound(thread, { author: 'shop', text }),
  };
}

/** The problem that a function throws. */
export function thrown(run) {
  try {
    run();
  } catch (error) {
    if (error.problem) return error.problem;
    throw error;
  }
  throw new Error('Expected it to throw');
}
