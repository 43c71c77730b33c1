import { z } from 'zod';
import { Duration, durationText } from '../core/duration.ts';
import { botStep, defineAction } from './action.ts';
import { DurationText, fields } from './fields.ts';
import { defineRoute } from './route.ts';

const route = defineRoute({
  name: 'advanceClock',
  method: 'POST',
  path: '/clock/advance',
  summary: 'Lets simulated time pass',
  input: z.strictObject({ by: Duration }),
  output: z.object({ now: z.int(), clockOffsetMs: z.int() }),
  apply({ by }, { core: { ledger, clock, deliveries }, workspace }) {
    clock.advance(by);
    // The core records a handler's backlog, however old.
    for (const { name, platforms } of workspace.config.bots.filter(({ handler }) => !handler))
      for (const platform of platforms) deliveries.expire({ bot: name, platform });
    return { now: clock.now(), clockOffsetMs: ledger.state.clockOffsetMs };
  },
});

export const advance = defineAction({
  routes: [route],
  steps: [
    botStep({
      name: 'advance',
      aliases: ['advance time'],
      main: 'by',
      fields: fields('Lets simulated time pass.', { by: DurationText }),
      describe: ({ by }) => `lets ${by} pass`,
      perform: ({ by }, { call }) => call(route, { by }),
    }),
  ],
  export: {
    marker: (marker) =>
      marker.kind === 'time-passed' ? { do: 'advance', by: durationText(marker.durationMs) } : undefined,
  },
});
