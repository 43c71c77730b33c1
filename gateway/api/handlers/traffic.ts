import { z } from 'zod';
import { ById, defineRoute, NumericId } from '../../actions/route.ts';
import { refuse } from '../../core/errors.ts';
import { PageSize } from '../../core/history.ts';
import { PastFault } from '../../network/faults/history.ts';
import { Fault } from '../../network/faults/schema.ts';
import { Call, CallDetail } from '../../network/traffic/schema.ts';
import { Conversation, maskConversation } from '../../services/model/log.ts';
import { Flag } from '../schemas.ts';

export const TRAFFIC_ROUTES = [
  defineRoute({
    name: 'listFaults',
    method: 'GET',
    path: '/faults',
    summary: 'The active faults, oldest first',
    output: z.object({ faults: z.array(Fault) }),
    apply: (_, { network }) => ({ faults: network.faults.list() }),
  }),
  defineRoute({
    name: 'listPastFaults',
    method: 'GET',
    path: '/faults/history',
    summary: 'The last 1,000 faults that have hit a call, oldest first. They outlast a restart',
    output: z.object({ faults: z.array(PastFault) }),
    apply: (_, { network }) => ({ faults: network.history.list() }),
  }),
  defineRoute({
    name: 'listCalls',
    method: 'GET',
    path: '/traffic',
    summary: 'The calls that follow `after`, or without it the newest. Oldest first',
    input: z.strictObject({
      bot: z.string().optional(),
      method: z.string().optional(),
      threadId: ById.shape.id.optional(),
      messageId: NumericId.optional(),
      errors: Flag.optional().describe('Only refused and lost calls.'),
      after: NumericId.optional(),
      limit: NumericId.pipe(PageSize).default(200),
    }),
    output: z.object({ calls: z.array(Call) }),
    apply(query, { network }) {
      const [calls, { method }] = [network.log.list(query), query];
      const known = [...network.services.values()].flatMap(({ methods, deliveries = [] }) => [
        ...methods,
        ...deliveries,
      ]);
      if (method && calls.length === 0 && !known.some((name) => name.toLowerCase() === method.toLowerCase()))
        refuse(`No service has the method "${method}".`, 'Name it as the traffic log does.');
      return { calls };
    },
  }),
  defineRoute({
    name: 'readCall',
    method: 'GET',
    path: '/traffic/:id',
    summary:
      'A call with its request and response, without tokens or file bytes. A model call has its prompt',
    params: z.object({ id: NumericId }),
    output: CallDetail.extend(Conversation.partial().shape),
    apply({ id }, { network, web }) {
      const conversation = web.model.log.find(id);
      return {
        ...network.log.read(id),
        ...(conversation && { ...conversation, ...maskConversation(conversation) }),
      };
    },
  }),
];
