import { z } from 'zod';
import type { Operation } from '../gateway/api/operations.ts';
import { ROUTES } from '../gateway/api/routes.ts';

const InThread = { threadId: z.string() };
const OfMessage = { ...InThread, messageId: z.int() };

/**
 * What a panel may ask of the extension, which parses each message with this. The panel has no token and no
 * network: the extension makes its calls. The page imports only the type, so that zod stays out of its bundle.
 */
export const ToExtension = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({
    type: z.literal('call'),
    id: z.int(),
    operation: z.enum(Object.keys(ROUTES) as Operation[]),
    input: z.looseObject({}) as z.ZodType<object>,
  }),
  z.object({ type: z.literal('remember'), ...InThread }),
  z.object({ type: z.literal('save'), fileId: z.string(), name: z.string() }),
  z.object({ type: z.literal('action'), action: z.enum(['startGateway', 'showOutput']) }),
  /** Show the calls behind a message; for a handler, its context and its attempts. */
  z.object({ type: z.literal('inspect'), ...OfMessage }),
  z.object({ type: z.literal('saveScenario'), ...InThread }),
  /** The newest message that has been on the screen. */
  z.object({ type: z.literal('seen'), ...OfMessage }),
]);
export type ToExtension = z.infer<typeof ToExtension>;
