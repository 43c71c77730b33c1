import PQueue from 'p-queue';
import type { Step } from '../../actions/index.ts';
import type { StepAnswer } from '../../api/step-schemas.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import type { BotConfig } from '../../config/schema.ts';
import { fail, ThreadlabError } from '../../core/errors.ts';
import { maskAll } from '../../core/secrets.ts';
import { isFromUser } from '../../driver/chat-log.ts';
import type { Where } from '../../driver/participants.ts';
import { botOf, concerns, type LiveGateway } from './attach.ts';
import { LiveBot, type LiveRequest } from './live-bot.ts';
import { Starts } from './starts.ts';
import { checkedStep } from './steps.ts';

/** Performs the steps that the shell's commands send to the workspace's gateway. */
export class LiveSteps {
  /** When a step last ended, or a user last wrote. */
  usedAt = Date.now();
  /** A bot's steps take turns, so that all it does belongs to one answer. */
  private readonly bots = new Map<string, { bot: LiveBot; turns: PQueue }>();
  private readonly starts: Starts;

  /** `isGuessed`: there is no config, and so no list of users. */
  constructor(
    private readonly gateway: LiveGateway,
    private readonly isGuessed: boolean,
  ) {
    this.starts = new Starts(gateway.workspace);
    gateway.events.subscribe((event) => {
      if (event.type === 'message' && isFromUser(event.message)) this.usedAt = Date.now();
      this.starts.onEvent(event);
      const named = botOf(event, gateway.state);
      if (named !== undefined) this.entryOf(named);
      for (const [name, { bot }] of this.bots) if (concerns(event, name, gateway)) bot.onEvent(event);
    });
  }

  /** Settles once no step is under way. */
  async finished(): Promise<void> {
    await Promise.all(Array.from(this.bots.values(), ({ turns }) => turns.onIdle()));
  }

  /** Steps judge what the bot really said. Its secrets are masked here, on the way out. */
  async perform(request: LiveRequest): Promise<StepAnswer> {
    try {
      const step = request.step && checkedStep(request.step);
      const { bot, turns } = this.entryOf(this.botNamed(request.bot));
      return maskAll(await turns.add(async () => bot.perform(step && (await this.withUser(step)), request)));
    } catch (error) {
      throw error instanceof ThreadlabError ? new ThreadlabError(maskAll(error.problem)) : error;
    } finally {
      this.usedAt = Date.now();
    }
  }

  private entryOf(name: string) {
    const entry = this.bots.get(name) ?? {
      bot: new LiveBot(name, this.gateway, this.starts),
      turns: new PQueue({ concurrency: 1 }),
    };
    this.bots.set(name, entry);
    return entry;
  }

  private botNamed(name: string | undefined): string {
    const { workspace } = this.gateway;
    workspace.refresh();
    if (workspace.problem) throw new ThreadlabError(workspace.problem);
    if (name !== undefined) return workspace.bot(name).name;
    const names = workspace.config.bots.flatMap((bot: BotConfig) => (bot.runsIn ? [] : bot.name));
    if (names.length > 1)
      fail(
        'unknown_bot',
        `${CONFIG_FILE} has several bots.`,
        `Name one, as in --bot ${names[0]}: ${names.join(', ')}.`,
      );
    return names[0] ?? fail('unknown_bot', `${CONFIG_FILE} has no bot.`, 'Add one to "bots".');
  }

  /** A user goes by their key or their name, in any case. Without a config, an unknown one is added. */
  private async withUser(step: Step): Promise<Step> {
    const { as } = step as Where;
    const { workspace, client } = this.gateway;
    if (as === undefined || workspace.findUser(as)) return step;
    const known = workspace.config.users.find(({ key, name }) =>
      [key, name].some((each) => each.toLowerCase() === as.toLowerCase()),
    );
    const { key } = known ?? (this.isGuessed ? await client('createUser', { key: as }) : workspace.user(as));
    return { ...step, as: key } as Step;
  }
}
