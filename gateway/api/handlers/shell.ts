import { z } from 'zod';
import { defineRoute } from '../../actions/route.ts';
import { refuse, ThreadlabError } from '../../core/errors.ts';
import { StepAnswer, StepRequest } from '../step-schemas.ts';

const StepId = z.guid('is not a UUID').describe('The caller’s own, by which it can cancel the step.');

/** The steps that are under way or waiting for their turn, by id. */
const cancellers = new Map<string | undefined, AbortController>();

export const SHELL_ROUTES = [
  defineRoute({
    name: 'performStep',
    method: 'POST',
    path: '/steps',
    summary: 'Performs a scenario’s action, starting the bot if need be. Answers once the bot has finished',
    input: StepRequest.extend({ id: StepId.optional() }),
    output: StepAnswer,
    async apply({ id, ...fields }, { shell }) {
      if (!shell) refuse('This gateway performs no steps.', 'Use that of "threadlab serve".');
      const canceller = new AbortController();
      const request = { ...fields, signal: canceller.signal };
      if (id) cancellers.set(id, canceller);
      return shell.perform(request).finally(() => cancellers.delete(id));
    },
  }),
  defineRoute({
    name: 'cancelStep',
    method: 'DELETE',
    path: '/steps/:id',
    summary: 'Gives up a step, unless it has ended. What the bot has done is kept for the next answer',
    params: z.object({ id: StepId }),
    apply({ id }) {
      const [message, fix] = ['The step was cancelled.', 'Use "wait" for what the bot has done.'];
      cancellers.get(id)?.abort(new ThreadlabError({ code: 'invalid_request', message, fix }));
    },
  }),
  defineRoute({
    name: 'stopGateway',
    method: 'POST',
    path: '/gateway/stop',
    summary: 'Ends a gateway that a command such as "threadlab say" started',
    apply(_, { shell }) {
      if (!shell?.stop) refuse('This gateway was started by "serve" or by the editor.', 'Stop it there.');
      shell.stop();
    },
  }),
];
