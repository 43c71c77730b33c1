import type { HandlerBots } from '../../bots/handlers/handler-bots.ts';
import type { Transport } from '../../bots/status.ts';
import type { Supervisor } from '../../bots/supervisor.ts';
import type { BotAccess } from '../../config/placeholders.ts';
import type { BotConfig } from '../../config/schema.ts';
import type { Workspace } from '../../config/workspace.ts';
import type { Core } from '../../core/core.ts';
import type { Platform } from '../../core/model.ts';
import type { WirePlatform } from '../../platforms/shared/wire-platform.ts';
import type { WhatsApp } from '../../platforms/whatsapp/whatsapp.ts';
import type { Wiretap } from '../../testing/traffic/wiretap.ts';
import type { Operation } from '../routes.ts';
import type { Output, ParsedInput } from '../schemas.ts';

export interface Services {
  core: Core;
  workspace: Workspace;
  supervisor: Supervisor;
  handlerBots: HandlerBots;
  whatsapp: WhatsApp;
  wires: Record<Platform, WirePlatform>;
  wiretap: Wiretap;
  assetFolder: string;
  transportOf(bot: BotConfig, platform: Platform): Transport | undefined;
  accessOf(bot: BotConfig): BotAccess;
  onCrash(error: unknown): void;
}

/** An operation with nothing to say returns nothing, and the caller gets `{}`. */
type Answer<Given> = Given extends Record<string, never> ? void : Given | Promise<Given>;

export type Handlers = {
  [Name in Operation]: (input: ParsedInput<Name>) => Answer<Output<Name>>;
};
