import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { Ledger } from '../../core/ledger.ts';
import { newTelegramId } from './rules.ts';
import { Registration } from './webhooks/registration.ts';

const BotSettings = z.object({
  id: z.int(),
  /** The simulator's own token. It is worth nothing to the real Telegram. */
  token: z.string(),
  /** A digest of the bot id in each further token that its process has used, in the order of their bots' names. */
  companions: z.array(z.string()).optional(),
  /** Absent for the default set. */
  allowedUpdates: z.array(z.string()).optional(),
  /** When a server last started the bot, in simulated time. */
  launchedAt: z.int().optional(),
  webhook: Registration.optional(),
  commands: z.array(
    z.object({
      scope: z.string(),
      language: z.string(),
      list: z.array(
        z.object({ command: z.string(), description: z.string(), is_ephemeral: z.boolean().optional() }),
      ),
    }),
  ),
});
type BotSettings = z.infer<typeof BotSettings>;

/** What Telegram remembers about each bot. A bot gets its id and token when first asked for. */
export class Settings {
  private readonly parsed = new Map<string, BotSettings>();

  constructor(private readonly ledger: Ledger) {}

  of(bot: string): BotSettings {
    let settings = this.parsed.get(bot);
    if (!settings) {
      const stored = this.ledger.state.settings.get(`telegram/${bot}`);
      settings = stored
        ? BotSettings.parse(stored)
        : this.save(bot, { ...newBot(), launchedAt: this.ledger.place().timestamp });
      this.parsed.set(bot, settings);
    }
    return settings;
  }

  /** Writes nothing, so it works on a full disk too. */
  find(bot: string): BotSettings | undefined {
    return this.ledger.state.settings.has(`telegram/${bot}`) ? this.of(bot) : undefined;
  }

  update(bot: string, changed: Partial<BotSettings>): void {
    this.parsed.set(bot, this.save(bot, { ...this.of(bot), ...changed }));
  }

  private save(bot: string, value: BotSettings): BotSettings {
    this.ledger.commit({ type: 'setting', key: `telegram/${bot}`, value });
    return value;
  }
}

function newBot(): BotSettings {
  const id = newTelegramId();
  return { id, token: `${id}:TL${randomBytes(25).toString('base64url').slice(0, 33)}`, commands: [] };
}
