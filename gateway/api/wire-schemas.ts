import { z } from 'zod';
import { PageSize } from '../core/history.ts';
import { Fault, FaultInput, HeldCalls } from '../testing/faults/schema.ts';
import { Call, CallDetail } from '../testing/traffic/schema.ts';
import { ById, ByMessage } from './action-schemas.ts';

// The operations that disturb the wire, or look at it.

const Id = z.coerce.number<number>().int();
const Clearing = z.strictObject({ held: HeldCalls.default('release') });

export const WIRE_SCHEMAS = {
  addFault: { summary: 'Injects a fault', input: FaultInput, output: Fault },
  listFaults: { summary: 'The active faults, oldest first', output: z.object({ faults: z.array(Fault) }) },
  clearFault: {
    summary: 'Clears a fault, and releases or drops the calls that it holds',
    params: z.object({ id: Id }),
    input: Clearing,
    output: z.object({}),
  },
  clearFaults: {
    summary: 'Clears all faults, or those that name a bot or one of its threads',
    input: Clearing.extend({ bot: z.string().optional() }),
    output: z.object({ cleared: z.int() }),
  },
  listCalls: {
    summary: 'The calls that follow `after`, or without it the newest. Oldest first',
    input: z.strictObject({
      bot: z.string().optional(),
      threadId: ById.shape.id.optional(),
      messageId: Id.optional(),
      errors: z.union([z.boolean(), z.stringbool()]).optional().describe('Only refused and lost calls.'),
      after: Id.optional(),
      limit: Id.pipe(PageSize).default(200),
    }),
    output: z.object({ calls: z.array(Call) }),
  },
  readCall: {
    summary: 'A call with its request and response, without tokens or file bytes',
    params: z.object({ id: Id }),
    output: CallDetail,
  },
  redeliver: {
    summary: 'Hands a message to the bot again, under the same platform ids',
    params: ByMessage,
    output: z.object({}),
  },
};
