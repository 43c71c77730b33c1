import type { StepContext } from '../actions/action.ts';
import { STEPS, type Step } from '../actions/index.ts';
import type { Route } from '../actions/route.ts';
import type { Client, StreamEvent } from '../api/client.ts';
import type { BotInspector } from '../bots/status.ts';
import type { Config, UserConfig } from '../config/schema.ts';
import { fail } from '../core/errors.ts';
import { Emitter } from '../core/events.ts';
import { Exchanges } from '../driver/exchanges.ts';
import { BotMonitor } from '../driver/monitor.ts';
import { Pace } from '../driver/pace.ts';
import { Participants } from '../driver/participants.ts';
import { UnpromptedMessages } from '../driver/unprompted.ts';
import { Unmet, Waiter } from '../driver/waiter.ts';
import type { Subject } from './check/report.ts';
import { listedFor } from './check/testers.ts';

const PATIENCE = { timeout: '30s', quiet: '700ms', isDebugging: false };

/** The control API shows nothing of a bot's insides, so every wait goes by the chat alone. */
const fromOutside = (): BotInspector => ({
  changes: new Emitter(),
  queued: () => 0,
  isExiting: () => false,
  tasks: () => undefined,
  missed: () => [],
  refreshTasks: async () => {},
  readOutput: async () => {},
  canMoveClock: () => false,
  leadMs: () => 0,
  skip: async () => ({ skippedMs: 0 }),
});

/** Someone whom the bot answers, and who gets a fresh account if anyone does. */
function visitorOf(config: Config, { bot: name, platform }: Subject): UserConfig {
  const bot = config.bots.find((each) => each.name === name);
  const listed = bot && listedFor({ config, bot, platform });
  const users = config.users.filter(({ key }) => listed?.includes(key) ?? true);
  return users.find(({ pinnedAccounts }) => !pinnedAccounts[platform]) ?? users[0] ?? config.users[0]!;
}

export interface Walk extends Subject {
  steps: Step[];
  config: Config;
  folder: string;
  signal: AbortSignal;
  onChat(user: string, threadId: string): void;
}

/** Starts the bot on a live gateway, and takes a new chat through the steps that lead to a screen. */
export async function walk(
  { client, events }: { client: Client; events: Pick<Emitter<StreamEvent>, 'subscribe'> },
  { bot, platform, steps, config, folder, signal, onChat }: Walk,
): Promise<void> {
  const user = visitorOf(config, { bot, platform });
  const { state } = await client('startBot', { name: bot });
  signal.throwIfAborted();
  const { threadId } = await client('mintThread', { bot, platform, user: user.key });
  const { thread } = await client('readMessages', { id: threadId });
  onChat(user.key, threadId);

  const never = () => false;
  const participants = new Participants([user], async () => threadId, never, Date.now, never);
  const exchanges = new Exchanges(new UnpromptedMessages(false), () => user.name, never);
  const monitor = Object.assign(new BotMonitor(fromOutside(), exchanges, false, signal), { state });
  const waiter = new Waiter(monitor, new Pace(0, false), { name: bot }, PATIENCE);
  participants.onEvent({ type: 'thread', thread });
  const chat = await participants.chatOf({});
  const unsubscribe = events.subscribe((event) => {
    if (event.type === 'connected' || event.type === 'disconnected') return;
    if (event.type === 'bot' && event.bot !== bot) return;
    for (const part of [participants, exchanges, monitor]) part.onEvent(event);
  });
  // What a user does in a chat needs no more of a driver than this.
  const context: Pick<StepContext, 'bot' | 'platform' | 'folder' | 'participants' | 'waiter' | 'call'> = {
    bot,
    platform,
    folder,
    participants,
    waiter,
    call({ name }: Route, input: unknown) {
      chat.log.onAction(false);
      exchanges.open(chat, name);
      exchanges.onAction(chat);
      return client(name as never, input as never);
    },
  };

  try {
    for (const step of steps) {
      const definition = STEPS[step.do];
      if (definition.scope !== 'chat') throw new Error(`"${step.do}" is not done in a chat.`);
      await waiter.forPause();
      await definition.perform(step, chat, context as StepContext);
      const hasAnswer = () => chat.log.outputs().length > 0;
      const ending = await waiter.forOutput(hasAnswer);
      if (!hasAnswer()) throw new Unmet(`Expected an answer, but ${waiter.explain(ending)}.`, '', '');
    }
  } catch (error) {
    if (!(error instanceof Unmet)) throw error;
    fail(
      'invalid_request',
      `The chat did not reach that screen. ${error.message}`,
      'Go on by hand, or run the check again for a new map.',
    );
  } finally {
    unsubscribe();
    monitor.close();
  }
}
