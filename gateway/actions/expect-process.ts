import { Unmet } from '../driver/waiter.ts';
import { defineAction, expectation } from './action.ts';
import { fields, patience, timeout } from './fields.ts';

const running = expectation({
  name: 'expect running',
  fields: fields('The bot finishes, and is still running.', patience),
  async perform(step, { waiter, bot }) {
    const ending = await waiter.forEndOrSchedule(step);
    if (ending === 'finished' && waiter.monitor.state === 'running') return;
    const why = waiter.explainUnfinished(ending, step);
    throw new Unmet(`Expected ${bot} to finish and keep running, but ${why}.`, 'running', why);
  },
});

const exit = expectation({
  name: 'expect exit',
  fields: fields('The bot ends by itself, or by a kill fault. Any other crash fails the scenario.', {
    timeout,
  }),
  async perform(step, { waiter, bot }) {
    const { monitor } = waiter;
    const until = () => monitor.crashes.shift() ?? monitor.state === 'stopped';
    if ((await monitor.wait({ until, timeoutMs: waiter.timeoutMs(step) })) === 'met') return;
    throw new Unmet(`Expected ${bot} to exit, but it is still running.`, 'an exit', 'running');
  },
});

export const expectProcess = defineAction({ steps: [running, exit] });
