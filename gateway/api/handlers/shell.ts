import { defineRoute } from '../../actions/route.ts';
import { refuse } from '../../core/errors.ts';
import { StepAnswer, StepRequest } from '../step-schemas.ts';

export const SHELL_ROUTES = [
  defineRoute({
    name: 'performStep',
    method: 'POST',
    path: '/steps',
    summary: 'Performs a scenario’s action, starting the bot if need be. Answers once the bot has finished',
    input: StepRequest,
    output: StepAnswer,
    apply(fields, { shell }, callerGone) {
      if (!shell) refuse('This gateway performs no steps.', 'Use that of "threadlab serve".');
      const request = { ...fields, signal: callerGone?.() };
      return shell.perform(request);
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
