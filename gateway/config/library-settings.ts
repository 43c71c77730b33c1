// The settings that the library shares with the config. They are apart, since the library loads no platform.
import { z } from 'zod';
import { Duration } from '../core/duration.ts';

export const Text = z.string().trim().min(1, 'is empty');

export const Timeout = Duration.refine((ms) => ms <= 24 * 3_600_000, 'must be at most a day');

export const ThreadHistory = z
  .strictObject({
    maxMessages: z
      .int()
      .min(1)
      .max(10_000)
      .describe('How many messages turn.context holds. The default is 100.'),
    ttl: Duration.describe('How old a message in turn.context can be. The default is "7d".'),
  })
  .partial()
  .optional()
  .describe('The window of a handler’s turn.context. What falls out of it stays in the history.');

/** The library takes these under the same names, with the same defaults. */
export const HandlerSettings = z.strictObject({
  stopTimeout: Timeout.prefault('5s').describe('How long a graceful stop may take before the kill.'),
  freshnessWindow: Duration.prefault('15m').describe(
    'A handler gets no turn for a message that waited longer.',
  ),
  turnTimeout: Duration.prefault('60s').describe('How long one attempt at a handler’s turn may take.'),
  threadHistory: ThreadHistory,
  allow: z
    .array(
      z
        .union([Text, z.int()], 'must be text')
        .transform((name) => String(name).replace(/^\+[\d ().-]+$/, (phone) => phone.replace(/\D/g, ''))),
    )
    .optional()
    .describe('The user keys or accounts that a handler answers. By default, everyone.'),
  help: Text.optional().describe('What /help says about a handler bot, above the built-in commands.'),
});

export const TranscriptSettings = z.strictObject({
  maxPerUser: z.int().min(1).max(100_000).default(200).describe('How many entries a transcript keeps.'),
  retention: Duration.prefault('30d').describe('How long a transcript lasts after its last entry.'),
  storeFormatted: z.boolean().default(false).describe('Whether entries keep their "formatted" content.'),
});

export const ENV_PLACEHOLDER = /\$\{env\.(\w+)\}/g;
