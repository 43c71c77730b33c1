import { isDeepStrictEqual } from 'node:util';
import { STEPS, type Step } from '../../actions/index.ts';
import { newestLabelsIn } from '../../actions/targets.ts';
import type { GatewayEvent } from '../../api/events.ts';
import type { BotInfo } from '../../api/schemas.ts';
import { DEFAULT_STEP_TIMEOUT, type StepAnswer, type StepRequest } from '../../api/step-schemas.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import { isSealed, type BotConfig } from '../../config/schema.ts';
import { ThreadlabError, type Problem } from '../../core/errors.ts';
import { countOf } from '../../core/wording.ts';
import { keysOf, type Chat, type ChatLog } from '../../driver/chat-log.ts';
import type { Driver } from '../../driver/driver.ts';
import type { Exchange } from '../../driver/exchange.ts';
import { LEAST_QUIET_MS } from '../../driver/pace.ts';
import type { Where } from '../../driver/participants.ts';
import { Unmet, Waiter } from '../../driver/waiter.ts';
import { quote } from '../../driver/wording.ts';
import { attachDriver, type LiveGateway } from './attach.ts';
import { findEdits } from './edits.ts';
import { untilFinished } from './finishing.ts';
import { News, type Taken } from './news.ts';
import type { Starts } from './starts.ts';

/** `signal` aborts once nobody waits for the answer. */
export type LiveRequest = StepRequest & { signal?: AbortSignal };

/** A step can name a message in another chat than its own, among this many of the newest. */
const OTHER_CHATS = { count: 20, messages: 100 };

const delayOf = ({ replies: [first], sentAt }: Exchange) => (first?.at ?? Infinity) - sentAt;
const unlessEmpty = <Item>(list: Item[]) => (list.length > 0 ? list : undefined);

/**
 * One bot of the workspace's gateway, as the shell drives it. Others act on that gateway too, so each step has a
 * driver of its own, which learns the chats from the record. This keeps what the record does not.
 */
export class LiveBot {
  /** Kept from the first step on. */
  private news?: News;
  private activeAt = 0;
  /** The quickest answer so far. Waits here take real time, so a slow answer must not slow all that follow. */
  private quickest?: Exchange;
  private readonly apps = new Map<string, ChatLog['app']>();
  private readonly titled = new Map<string, Pick<Chat, 'id' | 'user'>>();

  constructor(
    private readonly name: string,
    private readonly gateway: LiveGateway,
    private readonly starts: Starts,
  ) {}

  onEvent(event: GatewayEvent): void {
    if (event.type === 'message' || event.type === 'draft') this.activeAt = Date.now();
    this.news?.onEvent(event);
  }

  /**
   * Only one may be under way. It rejects if the step is cancelled or could not be tried, as when the bot does not
   * start, and then leaves the news for the next answer.
   */
  async perform(step: Step | undefined, request: LiveRequest): Promise<StepAnswer> {
    request.signal?.throwIfAborted();
    this.news ??= new News(this.gateway.state);
    if (step) this.news.beginStep();
    if (step && STEPS[step.do].scope === 'chat' && request.start !== false) await this.start();

    const driver = await this.openDriver(request);
    try {
      const problem = await this.drive(driver, step, request).catch((error: unknown) => {
        if (!(error instanceof Unmet)) throw error;
        if (error.problem) throw new ThreadlabError(error.problem);
        return { code: 'bot_failed', message: error.message, fix: offerIn(driver) } satisfies Problem;
      });
      request.signal?.throwIfAborted();
      return this.answerOf(driver, step, problem);
    } finally {
      await driver.close();
    }
  }

  /** The bot whose process this one runs in, which is mostly itself. */
  private get host(): BotConfig {
    const { workspace } = this.gateway;
    return workspace.bot(workspace.bot(this.name).runsIn ?? this.name);
  }

  private async describe(): Promise<BotInfo> {
    const { bots } = await this.gateway.client('listBots', {});
    return bots.find(({ name }) => name === this.name)!;
  }

  /** Someone who edits the bot and then writes to it must not get the old code's answer. */
  private async start(): Promise<void> {
    const [{ gateway }, { name }] = [this, this.host];
    const { state, pid, isDebugging } = await this.describe();
    const edited = pid && !isDebugging ? this.findEdit() : undefined;
    if (edited) this.news?.note(`${edited} has changed, so ${name} was restarted.`);
    if (edited || state !== 'running')
      await gateway.client(edited ? 'restartBot' : 'startBot', { name }).catch((error: unknown) => {
        // The refusal tells of it, so the next answer need not.
        this.news?.forgetStep();
        throw error;
      });
  }

  /** A file that the bot may have written itself is no reason for a restart, and is told of once. */
  private findEdit(): string | undefined {
    const { host } = this;
    const start = this.starts.of(host.name);
    if (!start) return undefined;
    if (!isDeepStrictEqual(host, start.config)) return CONFIG_FILE;
    const edits = findEdits(host, this.gateway.workspace.folder, start.at);
    const sure = edits.find(({ mayBeOwn }) => !mayBeOwn);
    const untold = edits.find(({ path }) => !start.toldOf.has(path));
    if (!sure && untold) {
      this.news?.note(`${untold.path} has changed. Unless ${host.name} wrote that itself, use "restart".`);
      for (const { path } of edits) start.toldOf.add(path);
    }
    return sure?.path;
  }

  private async openDriver(request: LiveRequest): Promise<Driver> {
    const { gateway, name } = this;
    const { workspace } = gateway;
    const driver = await attachDriver(gateway, name, {
      platform: workspace.inbox(name, request.platform ?? workspace.bot(name).platforms[0]!).platform,
      folder: request.folder ?? workspace.folder,
      timeout: request.timeout ?? DEFAULT_STEP_TIMEOUT,
      quiet: request.quiet,
      signal: request.signal,
    });
    driver.exchanges.activeAt = this.activeAt;
    if (this.quickest) driver.pace.learn(this.quickest);
    return driver;
  }

  /** Tells the driver of the chats, and of all that has been said in the step's own. */
  private async recall({ participants, options }: Driver, step: Step): Promise<void> {
    const { state } = this.gateway;
    const threads = [...state.threads.values()].filter(({ bot }) => bot === this.name);
    for (const thread of threads) {
      const { id, group, user, platform } = thread;
      participants.onEvent({ type: 'thread', thread });
      if (group && !group.listing && platform === options.platform)
        participants.addTitled(id, group.title, user);
    }
    for (const [title, { id, user }] of this.titled)
      if (state.threads.has(id)) participants.addTitled(id, title, user);

    const own = STEPS[step.do].scope === 'chat' ? await participants.chatOf(step as Where) : undefined;
    const newestIn = (id: string) => state.history(id).at(-1)?.id ?? 0;
    const others = threads
      .flatMap(({ id }) => (id === own?.id ? [] : id))
      .toSorted((a, b) => newestIn(b) - newestIn(a))
      .slice(0, OTHER_CHATS.count);
    const messages = [
      ...others.flatMap((id) => state.history(id).slice(-OTHER_CHATS.messages)),
      ...(own ? state.history(own.id) : []),
    ];
    for (const message of messages) participants.onEvent({ type: 'message', message });
    this.news?.remember(messages);
    if (own) own.log.app = this.apps.get(own.id);
  }

  /** What the bot is at work on is noted once for each start. At a later step it may be an earlier one's answer. */
  private async noteBackground({ monitor }: Driver, mayLook: boolean): Promise<void> {
    const start = this.starts.of(this.host.name);
    // A bot with nothing in hand has no standing work, whatever it was doing as it came up.
    if (start?.background && monitor.isIdle) start.background.clear();
    monitor.background = start?.background;
    if (!mayLook) return;
    await monitor.noteBackground();
    // Its work on a backlog is no standing work.
    if (start && monitor.state === 'running' && monitor.queued === 0) start.background ??= monitor.background;
  }

  private async drive(
    driver: Driver,
    step: Step | undefined,
    request: LiveRequest,
  ): Promise<Problem | undefined> {
    const { participants, monitor, options } = driver;
    const start = this.starts.of(this.host.name);
    await this.noteBackground(driver, step !== undefined);
    const hasStandingWork = !monitor.isIdle;
    if (step) {
      await this.recall(driver, step);
      request.signal?.throwIfAborted();
      await driver.perform(step);
      const chat = participants.current;
      if (chat?.log.app) this.apps.set(chat.id, chat.log.app);
      if (chat && step.do === 'new chat' && step.title)
        this.titled.set(step.title, { id: chat.id, user: chat.user });
      if (this.starts.of(this.host.name) !== start) await this.noteBackground(driver, true);
    }
    if (request.wait === false) return undefined;

    const { bot, timeout } = options;
    const isForBot = !step || (STEPS[step.do].scope === 'chat' && STEPS[step.do].timing !== 'aside');
    const quiet = request.quiet ?? (isForBot || bot.handler ? undefined : `${LEAST_QUIET_MS}ms`);
    // The workspace's clock stays ahead for good, so it is moved only where the quiet would take ten seconds.
    const skipsSleeps = hasStandingWork && quiet === undefined && isSealed(this.host);
    return this.finish(
      driver,
      new Waiter(monitor, driver.pace, bot, { timeout, quiet, skipsSleeps, isDebugging: false }),
    );
  }

  private async finish(driver: Driver, waiter: Waiter): Promise<Problem | undefined> {
    const { exchanges, monitor, pace } = driver;
    pace.learn(...exchanges.all);
    const ending = await untilFinished(driver, waiter, this.news!);

    const [exchange] = exchanges.all;
    if (exchange?.isAnswered && (!this.quickest || delayOf(exchange) < delayOf(this.quickest)))
      this.quickest = exchange;
    if (monitor.isHolding('hold')) this.news?.note('A fault is holding one of its calls.');
    if (monitor.isDown && monitor.queued > 0)
      this.news?.note(
        `${this.name} is not running. At its next start it gets the ${countOf(monitor.queued, 'event')} that it has not confirmed, unless "purge" comes first.`,
      );
    if (ending !== 'timed-out') return undefined;
    const message = `The bot has not finished: ${waiter.explainUnfinished(ending)}.`;
    return { code: 'bot_failed', message, fix: 'Use "wait" for the rest, or give a longer timeout.' };
  }

  private answerOf(driver: Driver, step: Step | undefined, problem?: Problem): StepAnswer {
    const { replies, earlier, refused, output, notes, crash } = this.news!.take();
    const definition = step && STEPS[step.do];
    const own = definition?.scope === 'chat' ? driver.participants.current?.id : undefined;
    const shown = (list: Taken['replies']) =>
      list.map(({ threadId, to, ...reply }) => (threadId === own ? reply : { ...reply, to }));
    const isHere = ({ threadId }: Taken['replies'][number]) => threadId === (own ?? threadId);
    return {
      replies: shown(replies.filter(isHere)),
      refused,
      output,
      elsewhere: unlessEmpty(shown(replies.filter((reply) => !isHere(reply)))),
      earlier: unlessEmpty(shown(earlier)),
      notes: unlessEmpty(notes),
      result: definition?.hasAnswer ? driver.answer : undefined,
      problem: crash ?? problem,
    };
  }
}

/** What the user can press, for someone who has asked for what is not there. */
function offerIn({ participants: { current: chat } }: Driver): string {
  const labels = chat ? [...newestLabelsIn(chat.log), ...keysOf(chat)] : [];
  return labels.length > 0
    ? `The newest buttons are ${labels.map((label) => quote(label)).join(', ')}.`
    : 'The chat has no buttons.';
}
