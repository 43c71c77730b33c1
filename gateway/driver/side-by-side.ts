import { hasNamespaces } from '../bots/network/namespace.ts';
import { allowedOf } from '../bots/network/bot-network.ts';
import { runsInNamespace, runtimeOf } from '../bots/launch.ts';
import { hasPreload } from '../bots/runtime.ts';
import type { Debug } from '../bots/status.ts';
import type { BotConfig } from '../config/schema.ts';
import { PORT_IN_USE } from '../bots/diagnosis.ts';
import type { Problem } from '../core/errors.ts';

/** Whether several throwaway gateways may run the bot at once, each with its own files and ports. */
export function canRunSideBySide(bot: BotConfig, workspaceFolder = process.cwd(), debug?: Debug): boolean {
  // Any allowed host may be a database, since many are reached over HTTPS.
  const allowed = allowedOf(bot);
  if (debug || bot.files === 'in-place' || allowed === 'open' || allowed.length > 0) return false;
  if (!bot.command && !bot.handler) return false;
  return (
    hasPreload(runtimeOf(bot, workspaceFolder)) || (runsInNamespace(bot, workspaceFolder) && hasNamespaces())
  );
}

/**
 * A port that a native library or a child program opens cannot be moved, and only a start shows that. A run that
 * has failed so beside others should be made again alone.
 */
export const hasMetAnotherRun = ({ output = [] }: Problem) => output.some((line) => PORT_IN_USE.test(line));
