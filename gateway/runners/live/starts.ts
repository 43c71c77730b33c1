import type { GatewayEvent } from '../../api/events.ts';
import type { BotConfig } from '../../config/schema.ts';
import type { Workspace } from '../../config/workspace.ts';
import type { BotState } from '../../core/bot-status.ts';

/** What is known of a process since it last started. The bots that run in it share this. */
export interface Start {
  at: number;
  config?: BotConfig;
  /** The names of what it was at work on before the first step. */
  background?: Set<string>;
  /** The changed files that an answer has told of, and that it was not restarted for. */
  toldOf: Set<string>;
}

/** The last start of each bot that has a process of its own. */
export class Starts {
  private readonly starts = new Map<string, Start>();
  private readonly states = new Map<string, BotState>();

  constructor(private readonly workspace: Workspace) {}

  of(bot: string): Start | undefined {
    return this.starts.get(bot);
  }

  onEvent(event: GatewayEvent): void {
    if (event.type !== 'bot') return;
    const { bot, state, prompt } = event;
    // A file watcher's restart, like a start by hand, shows only as a bot that connects.
    const isUnannounced =
      state === 'running' && !prompt && ['running', 'stopped'].includes(this.states.get(bot) ?? 'stopped');
    if (state === 'starting' || isUnannounced)
      this.starts.set(bot, { at: Date.now(), config: this.workspace.findBot(bot), toldOf: new Set() });
    this.states.set(bot, state);
  }
}
