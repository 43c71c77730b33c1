import { z } from 'zod';
import { ById, defineRoute, NumericId, type Services } from '../../actions/route.ts';
import { refuse } from '../../core/errors.ts';
import { CheckInfo, CheckReport, CheckRequest } from '../runners.ts';
import { Problem } from '../schemas.ts';

const ByCheck = z.object({ id: z.string() });

const runnersOf = ({ runners }: Services) =>
  runners ?? refuse('This gateway belongs to a test or a check.', 'Ask one that "threadlab serve" runs.');

export const RUNNER_ROUTES = [
  defineRoute({
    name: 'listChecks',
    method: 'GET',
    path: '/checks',
    summary: 'The last check of each bot and platform since the gateway started',
    output: z.object({ checks: z.array(CheckInfo) }),
    apply: (_, { runners }) => ({ checks: runners?.listChecks() ?? [] }),
  }),
  defineRoute({
    name: 'startCheck',
    method: 'POST',
    path: '/checks',
    summary: 'Starts "threadlab check" on a copy of a bot, and answers at once. One runs at a time',
    input: CheckRequest,
    output: CheckInfo,
    apply: (request, services) => runnersOf(services).startCheck(request),
  }),
  defineRoute({
    name: 'stopCheck',
    method: 'POST',
    path: '/checks/:id/stop',
    summary: 'Stops a check. Answers once its bots are gone',
    params: ByCheck,
    output: CheckInfo,
    apply: ({ id }, services) => runnersOf(services).stopCheck(id),
  }),
  defineRoute({
    name: 'readCheckReport',
    method: 'GET',
    path: '/checks/:id/report',
    summary: 'A finished check’s page, with its map, and its findings as chats',
    params: ByCheck,
    output: CheckReport,
    apply: ({ id }, services) => runnersOf(services).readReport(id),
  }),
  defineRoute({
    name: 'openScreen',
    method: 'POST',
    path: '/checks/:id/screens/:screen',
    summary: 'Starts the bot, and takes a new chat to a screen of the check’s map',
    params: ByCheck.extend({ screen: NumericId }),
    output: z.object({
      user: z.string(),
      threadId: z.string(),
      problem: Problem.optional().describe('Why the chat stopped short of the screen.'),
    }),
    apply: ({ id, screen }, services) => runnersOf(services).openScreen(id, screen),
  }),
  defineRoute({
    name: 'exportThread',
    method: 'GET',
    path: '/threads/:id/scenario',
    summary: 'A chat as the text of a scenario file',
    params: ById,
    output: z.object({ scenario: z.string() }),
    apply: async ({ id }, services) => ({ scenario: await runnersOf(services).exportThread(id) }),
  }),
];
