import { z } from 'zod';
import { defineRoute } from '../../actions/route.ts';
import { fail } from '../../core/errors.ts';
import { Problem } from '../schemas.ts';

export const GATEWAY_ROUTES = [
  defineRoute({
    name: 'getGateway',
    method: 'GET',
    path: '/gateway',
    summary: 'The gateway’s process, its clock, and any mistake in the config',
    output: z.object({
      pid: z.int(),
      now: z.int(),
      clockOffsetMs: z.int(),
      configProblem: Problem.optional(),
    }),
    apply: (_, { core: { ledger, clock }, workspace }) => ({
      pid: process.pid,
      now: clock.now(),
      clockOffsetMs: ledger.state.clockOffsetMs,
      configProblem: workspace.problem,
    }),
  }),
  defineRoute({
    name: 'readFile',
    method: 'GET',
    path: '/files/:id',
    summary: 'The bytes of a message’s media',
    params: z.object({ id: z.string() }),
    output: z.object({ base64: z.string() }),
    apply({ id }, { core }) {
      const bytes =
        core.ledger.store.readFile(id) ??
        fail('unknown_file', 'There is no such file.', 'Use the id in a message’s media.');
      return { base64: Buffer.from(bytes).toString('base64') };
    },
  }),
];
