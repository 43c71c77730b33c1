import { join } from 'node:path';
import { ChatConfig } from '../../config/chats.ts';
import { CONFIG_FILE } from '../../config/file.ts';
import { loadConfig } from '../../config/load.ts';
import { conflictsIn, suggest } from '../../config/mistakes.ts';
import { Config, type BotConfig, type UserConfig } from '../../config/schema.ts';
import { fillBotVariables } from '../../config/variables.ts';
import { fail } from '../../core/errors.ts';
import type { Platform } from '../../core/model.ts';
import { ALL_PLATFORMS } from '../../platforms/registry.ts';
import type { ScenarioUser, Setting } from './lab-types.ts';
import { InlineBotShape, OverridesShape, UserShape } from './scenario.ts';

/** A scenario's setting, completed from the workspace's config. */
export interface Setup {
  workspaceFolder: string;
  config: Config;
  bot: BotConfig;
  /** A bot with its own settings could be any of the workspace's under another name. */
  isInline: boolean;
}

/** A bot's settings as they would be written in the config. */
export type Overrides = Record<string, unknown>;

/** A scenario with its own bot needs no config, and reads none. */
export function setupFor(
  { bot: wanted, users = [], chats: ownChats = [] }: Setting,
  workspaceFolder: string,
  overrides: Overrides = {},
): Setup {
  const isInline = typeof wanted === 'object';
  const base = isInline ? Config.parse({ bots: [] }) : loadConfig(join(workspaceFolder, CONFIG_FILE));
  const found = isInline ? InlineBotShape.parse(fillBotVariables(wanted)) : botNamed(wanted, base.bots);
  const bot = withOverrides(found, overrides);
  const own = users.map((user) => withDefaults(user, base.users));
  const others = base.users.filter(({ key }) => !own.some((user) => user.key === key));
  const inherited = base.chats
    .filter(({ key }) => !ownChats.some((chat) => chat.key === key))
    .map((chat) => ({ ...chat, bots: chat.bots[bot.name] ? { [bot.name]: chat.bots[bot.name]! } : {} }));
  const chats = [...ownChats.map((chat) => ChatConfig.parse(chat)), ...inherited];
  const config = { ...base, bots: [bot], users: [...own, ...others], chats };
  const [conflict] = conflictsIn(config);
  if (conflict) fail('scenario_invalid', conflict.cause, conflict.fix);
  return { workspaceFolder, config, bot, isInline };
}

export function requirePlatform({ name, platforms }: BotConfig, platform: Platform): Platform {
  if (platforms.includes(platform)) return platform;
  return fail('scenario_invalid', `${name} is not on ${platform}.`, `Use ${platforms.join(' or ')}.`);
}

function withOverrides(bot: BotConfig, overrides: Overrides): BotConfig {
  const parsed = OverridesShape.parse(overrides);
  // The defaults of what was not given must not take the place of the bot's own settings.
  const given = Object.entries(parsed).filter(([key]) => overrides[key] !== undefined);
  return { ...bot, ...Object.fromEntries(given), env: { ...bot.env, ...parsed.env } };
}

function botNamed(name: string | undefined, bots: BotConfig[]): BotConfig {
  const names = bots.map((bot) => bot.name);
  if (bots.length === 0) fail('unknown_bot', `${CONFIG_FILE} has no bot.`, 'Add one to "bots".');
  if (name === undefined && bots.length > 1)
    fail('unknown_bot', `${CONFIG_FILE} has several bots.`, `Set "bot" to one of: ${names.join(', ')}.`);
  return (
    bots.find((bot) => bot.name === (name ?? bot.name)) ??
    fail('unknown_bot', `There is no bot "${name}".`, suggest(name!, names))
  );
}

/** What a scenario leaves unsaid about one of the config's users stays as the config has it. */
function withDefaults(user: ScenarioUser, known: UserConfig[]): UserConfig {
  const { pinnedAccounts, ...profile } = known.find(({ key }) => key === user.key) ?? {};
  const pins = ALL_PLATFORMS.map(({ id, accounts }) => [accounts.setting, pinnedAccounts?.[id]]);
  const given = Object.entries(user).filter(([, value]) => value !== undefined);
  return UserShape.parse({ ...profile, ...Object.fromEntries([...pins, ...given]) });
}
