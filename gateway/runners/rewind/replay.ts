import { STEPS, type Step } from '../../actions/index.ts';
import type { Services } from '../../actions/route.ts';
import type { Rewind } from '../../api/rewinds.ts';
import { isManaged } from '../../bots/supervisor.ts';
import { problemOf, ThreadlabError } from '../../core/errors.ts';
import type { GroupThread } from '../../core/groups.ts';
import { isFromBot, type Chat } from '../../driver/chat-log.ts';
import type { Driver } from '../../driver/driver.ts';
import { LONG_QUIET_MS } from '../../driver/pace.ts';
import type { Where } from '../../driver/participants.ts';
import { Unmet } from '../../driver/waiter.ts';
import { quote } from '../../driver/wording.ts';
import { resetListedMember } from '../../platforms/shared/listed-chats.ts';
import type { Turn } from '../scenarios/export/turns.ts';
import { StepAdapter } from './adapter.ts';
import { startsBot, type Plan } from './plan.ts';

/** A bot that has sent as much as it did before, and has nothing in hand, is given only this much quiet. */
const SHORT_QUIET_MS = 150;

export interface Progress {
  note(text: string): void;
  skip(text: string): void;
  update(changed: Partial<Rewind>): void;
}

/** Performs a plan's turns in new threads, and lets the bot finish each. */
export class Replay {
  private readonly adapter: StepAdapter;
  private readonly rewoundAt: number;
  /** When the step began, and the messages that have come since. */
  private beganAt = 0;
  private newIds = new Set<number>();
  /** The messages that the bot has sent or edited since. */
  private readonly touched = new Set<number>();

  constructor(
    private readonly services: Services,
    private readonly driver: Driver,
    private readonly plan: Plan,
    private readonly progress: Progress,
  ) {
    this.adapter = new StepAdapter(plan.recording, progress.note);
    this.rewoundAt = services.core.clock.now();
    driver.events.subscribe((event) => {
      if (event.type === 'message') this.newIds.add(event.message.id);
      if (!('message' in event) || !isFromBot(event.message)) return;
      const { id, editedAt = 0 } = event.message;
      if (event.type === 'message' || editedAt >= this.beganAt) this.touched.add(id);
    });
  }

  async run(): Promise<void> {
    const { turns, host } = this.plan;
    const { monitor } = this.driver;
    await this.openChats();
    for (const [index, turn] of turns.entries()) {
      await this.take(turn);
      this.progress.update({ doneCount: index + 1 });
      const [crash] = monitor.crashes.splice(0);
      if (!crash) continue;
      // A handler comes back by itself, and any bot where the old chat has it do so.
      const comesBack = host.handler ?? turns.slice(index + 1).some(startsBot);
      if (!comesBack) throw new ThreadlabError(crash);
      this.progress.note(`${host.name} crashed at ${this.nameOf(turn)}.`);
    }
    if (monitor.state !== 'stopped' || !isManaged(host)) return;
    await this.take({ step: { do: 'start' }, at: 0, wasUp: false, answers: [] });
    if (monitor.crashes[0]) throw new ThreadlabError(monitor.crashes[0]);
  }

  /** Everyone gets a new private thread, so that nothing that the bot sends lands in an old one. */
  private async openChats(): Promise<void> {
    const { core, workspace } = this.services;
    const { thread, groups } = this.plan.recording;
    const members = [thread, ...groups].flatMap(({ group }) => group?.members.map(({ user }) => user) ?? []);
    for (const user of thread.group ? new Set(members) : [thread.user]) {
      if (!workspace.findUser(user)) continue;
      const own = core.threads.mint(thread, user);
      this.markRewound(this.driver.participants.addPrivate(own.id, user));
      if (!thread.group) resetListedMember(core, workspace, own);
    }
  }

  private markRewound({ id }: Chat): void {
    this.services.core.ledger.commit({ type: 'amend-thread', id, fields: { rewoundAt: this.rewoundAt } });
  }

  private async take(turn: Turn): Promise<void> {
    const { driver, services } = this;
    this.adapter.begin(turn, (this.newIds = new Set()));
    this.beganAt = services.core.clock.now();
    this.touched.clear();
    const lastRuleId = Math.max(0, ...services.web.rules.list().map(({ id }) => id));
    for (const script of turn.scripts ?? []) await driver.perform(script);
    const ruleIds = services.web.rules.list().flatMap(({ id }) => (id > lastRuleId ? id : []));
    const known = driver.exchanges.all.length;
    try {
      if (!(await this.tryTo(turn))) return;
      driver.pace.learn(...driver.exchanges.all.slice(known));
      await this.letFinish(turn);
    } finally {
      // An answer that the fixed bot did not ask for must not go to its next question.
      if (!driver.monitor.isDown) services.web.rules.clear(({ id }) => ruleIds.includes(id));
    }
  }

  /** Says whether the step could be performed. If not, a line stands in its place. */
  private async tryTo(turn: Turn): Promise<boolean> {
    const { participants } = this.driver;
    const { thread } = this.plan.recording;
    const isInChat = STEPS[turn.step.do].scope === 'chat';
    let chat: Chat | undefined;
    try {
      chat = isInChat ? await participants.chatOf(turn.step as Where) : undefined;
      if (chat && turn.threadId === thread.id) this.progress.update({ threadId: chat.id });
      await this.perform(chat ? this.adapter.adapt(turn, chat.log) : turn.step);
      return true;
    } catch (error) {
      // Nothing can go on without the bot, or without the chat.
      if (!(error instanceof Unmet || error instanceof ThreadlabError)) throw error;
      if (error instanceof Unmet && error.problem) throw new ThreadlabError(error.problem);
      if (!isInChat && turn.threadId !== undefined) throw error;
      const why = error instanceof Unmet ? error.message : problemOf(error).message;
      const reason = `Could not replay ${this.nameOf(turn)}. ${why}`;
      this.progress.skip(reason);
      if (chat)
        this.services.core.ledger.mark({ kind: 'not-replayed', threadId: chat.id, user: chat.user, reason });
      return false;
    }
  }

  /** The gateway has other bots and older chats, which a scenario's has not. */
  private async perform(step: Step): Promise<void> {
    const { driver } = this;
    const { core } = this.services;
    if (step.do === 'clear faults') {
      await driver.client('clearFaults', { bot: driver.options.bot.name, held: step.held, kind: step.kind });
    } else if (step.do === 'advance') {
      await core.clock.repeatFor(driver.options.bot.name, () => driver.perform(step));
    } else if (step.do === 'new group') {
      // The old group still has the username, so the step would be refused it.
      await driver.perform({ ...step, username: undefined });
      core.groups.amend(core.threads.get(driver.participants.current!.id) as GroupThread, {
        username: step.username,
      });
    } else await driver.perform(step);
    if (step.do === 'new chat') this.markRewound(driver.participants.current!);
  }

  private async letFinish(turn: Turn): Promise<void> {
    const { monitor, waiter, pace } = this.driver;
    const { answers, at } = turn;
    const answerCount = new Set(answers.map(({ message }) => message.id)).size;
    const tookMs = answers.map((answer) => answer.at - at).findLast((ms) => ms < LONG_QUIET_MS) ?? 0;
    const quietMs = () => {
      if (this.plan.host.handler) return 0;
      if (this.touched.size < answerCount) return Math.max(pace.quietMs, 1.5 * tookMs);
      return monitor.isIdle ? SHORT_QUIET_MS : pace.quietMs;
    };
    const ending = await monitor.wait({ finishing: { quietMs }, timeoutMs: waiter.timeoutMs() });
    if (ending === 'timed-out')
      this.progress.note(
        `The replay went on from ${this.nameOf(turn)}, though ${waiter.explainUnfinished(ending)}.`,
      );
  }

  /** What a step is called in a sentence. */
  private nameOf({ step, said, act }: Turn): string {
    if (step.do === 'press') return `the press of ${quote(said?.text ?? String(act?.label))}`;
    return said ? `the message ${quote(said.text)}` : `the step "${step.do}"`;
  }
}
