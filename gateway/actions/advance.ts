import { z } from 'zod';
import { Duration, DurationText, durationText } from '../core/duration.ts';
import { ClockNote } from '../core/model.ts';
import { botStep, defineAction } from './action.ts';
import { fields } from './fields.ts';
import { defineRoute } from './route.ts';

const BotClock = z
  .boolean()
  .optional()
  .describe('With false, the bot’s own clock and timers are left alone.');

const route = defineRoute({
  name: 'advanceClock',
  method: 'POST',
  path: '/clock/advance',
  summary: 'Lets simulated time pass',
  input: z.strictObject({ by: Duration, botClock: BotClock }),
  output: z.object({ now: z.int(), clockOffsetMs: z.int(), notes: z.array(ClockNote) }),
  async apply({ by, botClock = true }, { core: { ledger, clock, deliveries }, workspace, clocks }) {
    const notes = await clocks.advance(by, botClock);
    // The core records a handler's backlog, however old.
    for (const { name, platforms } of workspace.config.bots.filter(({ handler }) => !handler))
      for (const platform of platforms) deliveries.expire({ bot: name, platform });
    return { now: clock.now(), clockOffsetMs: ledger.state.clockOffsetMs, notes };
  },
});

export const advance = defineAction({
  routes: [route],
  steps: [
    botStep({
      name: 'advance',
      aliases: ['advance time'],
      main: 'by',
      fields: fields('Lets simulated time pass, and fires the bot’s timers.', {
        by: DurationText,
        botClock: BotClock,
      }),
      describe: ({ by }) => `lets ${by} pass`,
      perform: ({ by, botClock }, { call }) => call(route, { by, botClock }),
    }),
  ],
  export: {
    marker: (marker) =>
      marker.kind === 'time-passed'
        ? {
            do: 'advance',
            by: durationText(marker.durationMs),
            ...(marker.botClock === false && { botClock: false }),
          }
        : undefined,
  },
});
