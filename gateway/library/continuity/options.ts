import { z } from 'zod';
import { HandlerSettings, TranscriptSettings } from '../../config/library-settings.ts';
import { FileKind } from '../../core/content.ts';
import { Duration } from '../../core/duration.ts';
import { Platform } from '../../core/model.ts';
import { ARGUMENTS, checkCall } from '../../core/turns/arguments.ts';
import type { Handler, IdentityResolver } from '../../core/turns/turn.ts';
import type { StateAdapter } from '../stores/chat-sdk.ts';
import type { Store } from '../stores/store.ts';
import type { Arrival } from './channel.ts';

// The caller may be plain JavaScript, so what it passes is checked.

const callable = <Type>() => z.custom<Type>((value) => typeof value === 'function', 'must be a function');
const having = <Type>(method: string, what: string) =>
  z.custom<Type>((value) => typeof Reflect.get(Object(value), method) === 'function', `must be ${what}`);

export const Adapter = having<StateAdapter>('appendToList', 'a StateAdapter of the Chat SDK');

export const Options = HandlerSettings.extend({
  handler: callable<Handler>(),
  identity: callable<IdentityResolver>().optional(),
  store: having<Store>('admit', 'a store, such as redisStore(client)').optional(),
  name: z.string().min(1).default('bot'),
  transcripts: TranscriptSettings.extend({ state: Adapter.optional() }).prefault({}),
  lease: Duration.refine((ms) => ms >= 1000 && ms <= 3_600_000, 'must be from "1s" to "1h"').prefault('10s'),
  concurrency: z.int().min(1).max(10_000).default(100),
  log: callable<(text: string) => void>().optional(),
});

export const Id = z.string().regex(/^[^\0\p{Surrogate}]{1,256}$/u, 'must be 1 to 256 characters');

export const ArrivalShape = z.object({
  kind: z.enum(['message', 'edit', 'deletion', 'sent', 'echo']),
  isOwn: z.boolean().optional(),
  platform: Platform,
  accounts: z.array(Id).min(1),
  address: Id,
  key: Id,
  platformId: Id,
  sentAt: z.int(),
  author: z.string(),
  text: z.string(),
  replyTo: Id.optional().catch(undefined),
  disappearingMs: z.int().optional(),
  media: z
    .object({
      kind: z.enum([...FileKind.options, 'location', 'venue', 'contact', 'dice', 'poll']),
      name: z.string().optional(),
      mimeType: z.string().optional(),
    })
    .optional(),
}) satisfies z.ZodType<Arrival>;

export const Whose = z.strictObject({ userKey: z.string().min(1) });

export const EntryQuery = ARGUMENTS['transcripts.list'].extend({
  ...Whose.shape,
  platforms: z.array(z.string()).optional(),
});

export const NewEntry = ARGUMENTS['transcripts.append'].extend({
  ...Whose.shape,
  platform: Platform,
  threadId: z.string(),
});

export const check = <Schema extends z.ZodType>(call: string, schema: Schema, given: unknown) =>
  checkCall(call, schema, given, 'See docs/library.md in the threadlab package.');
