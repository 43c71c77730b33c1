import { z } from 'zod';
import { BotInfo } from '../api/schemas.ts';
import { problemOf } from '../core/errors.ts';
import { StopSignal } from '../core/model.ts';
import { Unmet } from '../driver/waiter.ts';
import { botStep, defineAction } from './action.ts';
import { fields } from './fields.ts';
import { ByName, defineRoute, describeBot, type Services } from './route.ts';

const WithSignal = z.strictObject({ signal: StopSignal.default('SIGTERM') });
const Starting = WithSignal.extend({
  debug: z
    .strictObject({ env: z.record(z.string(), z.string()) })
    .nullish()
    .describe('The variables that attach a debugger. They hold for later starts too, until null is given.'),
});

const describeAfter = (services: Services, name: string, done: Promise<void>) =>
  done.then(() => describeBot(services, services.workspace.bot(name)));

const startBot = defineRoute({
  name: 'startBot',
  method: 'POST',
  path: '/bots/:name/start',
  summary: 'Starts a bot, unless it is running. Answers once it is connected',
  params: ByName,
  input: Starting,
  output: BotInfo,
  apply: ({ name, debug }, services) => describeAfter(services, name, services.supervisor.start(name, debug)),
});

const stopBot = defineRoute({
  name: 'stopBot',
  method: 'POST',
  path: '/bots/:name/stop',
  summary: 'Stops a bot’s whole process tree. Answers once it is gone',
  params: ByName,
  input: WithSignal.extend({ debug: z.null().optional().describe('Null ends debugging.') }),
  output: BotInfo,
  apply: ({ name, signal, debug }, services) =>
    describeAfter(services, name, services.supervisor.stop(name, signal, debug)),
});

const restartBot = defineRoute({
  name: 'restartBot',
  method: 'POST',
  path: '/bots/:name/restart',
  summary: 'Stops a bot and starts it again. Answers once it is connected',
  params: ByName,
  input: Starting,
  output: BotInfo,
  apply: ({ name, signal, debug }, services) =>
    describeAfter(services, name, services.supervisor.restart(name, signal, debug)),
});

/** A start that fails is the bot's doing, not the scenario's. */
async function starting(bot: string, work: Promise<unknown>): Promise<void> {
  await work.catch((error: unknown) => {
    const problem = problemOf(error);
    if (problem.code !== 'bot_failed') throw error;
    throw new Unmet(`Expected ${bot} to start, but ${problem.message}`, 'a start', problem.message, problem);
  });
}

const signal = StopSignal.optional().describe('The default is SIGTERM.');

export const startAndStop = defineAction({
  routes: [startBot, stopBot, restartBot],
  steps: [
    botStep({
      name: 'stop',
      main: 'signal',
      fields: fields('Stops the bot.', { signal }),
      timing: 'interruption',
      describe: (step) => `stops the bot with ${step.signal ?? 'SIGTERM'}`,
      perform: (step, { call, bot }) => call(stopBot, { name: bot, signal: step.signal }),
    }),
    botStep({
      name: 'start',
      fields: fields('Starts the bot, and waits until it is connected.', {}),
      timing: 'aside',
      perform: (_, { call, bot, debug }) => starting(bot, call(startBot, { name: bot, debug })),
    }),
    botStep({
      name: 'restart',
      main: 'signal',
      fields: fields('Stops the bot and starts it again.', { signal }),
      timing: 'interruption',
      describe: (step) => `restarts the bot with ${step.signal ?? 'SIGTERM'}`,
      perform: (step, { call, bot }) => starting(bot, call(restartBot, { name: bot, signal: step.signal })),
    }),
  ],
});
