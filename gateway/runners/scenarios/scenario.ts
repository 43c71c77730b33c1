import { z } from 'zod';
import { Part, patience, Text } from '../../actions/fields.ts';
import type { Step } from '../../actions/index.ts';
import { ChatConfig } from '../../config/chats.ts';
import { Config } from '../../config/schema.ts';
import { Platform } from '../../core/model.ts';
import type { Setting } from './lab-types.ts';

export interface Scenario extends Setting {
  title?: string;
  /** By default, each of the bot's. */
  platforms?: Platform[];
  steps: Step[];
}

const ConfigBot = Config.shape.bots.element;
export const InlineBotShape = ConfigBot.extend({ name: ConfigBot.shape.name.default('bot') });
export const OverridesShape = ConfigBot.omit({ name: true, platforms: true }).partial();
export const UserShape = Config.shape.users.unwrap().element;

/** All but the steps, for a scenario that names its bot. */
export const HeadShape = z.strictObject({
  title: Text.optional().describe('What the scenario shows. The default is the file’s name.'),
  bot: Text.optional().describe('A bot in threadlab.json, or a bot’s own settings.'),
  platforms: z.array(Platform).min(1, 'is empty').optional().describe('By default, each of the bot’s.'),
  users: z.array(UserShape).optional().describe('They come before those in threadlab.json.'),
  chats: z
    .array(ChatConfig)
    .optional()
    .describe('They take the place of those in threadlab.json with their keys.'),
  ...patience,
  ignore: z
    .array(Part)
    .optional()
    .describe(
      'The bot’s messages that hold one of these texts or patterns are left out of every expectation.',
    ),
});
export const InlineHeadShape = HeadShape.extend({ bot: InlineBotShape });
