export interface Killer {
  canKill(bot: string): boolean;
  /** Settles once the bot is gone. */
  kill(bot: string): Promise<void>;
}

/** A kill takes a moment to land. Nothing that the bot does meanwhile counts, so the outcome is no race. */
export class Kills implements Killer {
  private readonly deaths = new Map<string, Promise<void>>();

  constructor(private readonly killer: Killer) {}

  canKill(bot: string): boolean {
    return this.killer.canKill(bot);
  }

  kill(bot: string): Promise<void> {
    const death = this.deathOf(bot) ?? this.killer.kill(bot).finally(() => this.deaths.delete(bot));
    this.deaths.set(bot, death);
    return death;
  }

  deathOf(bot: string): Promise<void> | undefined {
    return this.deaths.get(bot);
  }
}
