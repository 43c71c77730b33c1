import { z } from 'zod';
import { handlerRules } from '../bots/handlers/outlet.ts';
import { DurationText, parseDuration } from '../core/duration.ts';
import { fail, refuse } from '../core/errors.ts';
import { Platform } from '../core/model.ts';
import { countOf } from '../core/wording.ts';
import { Unmet } from '../driver/waiter.ts';
import { describeFault } from '../network/faults/describe.ts';
import { fitFault, type Target } from '../network/faults/fitness.ts';
import { Fault, FaultInput, HeldCalls } from '../network/faults/schema.ts';
import { botStep, defineAction, expectation } from './action.ts';
import { fields, timeout, Wait, where } from './fields.ts';
import { defineRoute, NumericId, type Services } from './route.ts';

const Kind = z.enum(FaultInput.options.map(({ shape }) => shape.kind.value));
const Clearing = z.strictObject({ held: HeldCalls.default('release') });

function targetsOf(
  { bot, platform, service, threadId }: FaultInput,
  { core, workspace, network }: Services,
): Target[] {
  if (service !== undefined && platform)
    refuse('A platform is a service, so a fault names one or the other.', 'Leave out "platform".');
  const thread = threadId === undefined ? undefined : core.threads.get(threadId);
  if (thread && ((bot ?? thread.bot) !== thread.bot || (platform ?? thread.platform) !== thread.platform))
    refuse(`That thread is with ${thread.bot}, on ${thread.platform}.`, 'Leave out "bot" and "platform".');
  const [name, only] = [bot ?? thread?.bot, service ?? platform ?? thread?.platform];
  const serviceOf = (id: string) =>
    network.services.get(id) ??
    refuse(`There is no service "${id}".`, `Use one of ${[...network.services.keys()].join(', ')}.`);
  const onPlatform = Platform.safeParse(only).data;
  if (name !== undefined && onPlatform) workspace.inbox(name, onPlatform);
  return (name === undefined ? workspace.config.bots : [workspace.bot(name)]).flatMap((config): Target[] => {
    const target = { bot: config.name, isManaged: Boolean(config.command ?? config.handler) };
    // Any bot may call a service that is no platform.
    if (only !== undefined && !onPlatform) return [{ ...target, service: only, rules: serviceOf(only) }];
    return config.platforms
      .filter((id) => id === (only ?? id))
      .map((id) => ({
        ...target,
        service: id,
        rules: config.handler ? handlerRules(serviceOf(id)) : serviceOf(id),
      }));
  });
}

const addFault = defineRoute({
  name: 'addFault',
  method: 'POST',
  path: '/faults',
  summary: 'Injects a fault',
  input: FaultInput,
  output: Fault,
  apply: (input, services) => services.network.inject(fitFault(input, targetsOf(input, services))),
});

const clearFault = defineRoute({
  name: 'clearFault',
  method: 'DELETE',
  path: '/faults/:id',
  summary: 'Clears a fault, and releases or drops the calls that it holds',
  params: z.object({ id: NumericId }),
  input: Clearing,
  apply({ id, held }, { network }) {
    if (network.faults.clear((fault) => fault.id === id, held) === 0)
      fail('unknown_fault', `There is no fault ${id}.`, 'It may be used up. See /api/faults.');
  },
});

const clearFaults = defineRoute({
  name: 'clearFaults',
  method: 'DELETE',
  path: '/faults',
  summary: 'Clears all faults, or those of a kind, or those that name a bot or one of its threads',
  input: Clearing.extend({ bot: z.string().optional(), kind: Kind.optional() }),
  output: z.object({ cleared: z.int() }),
  apply({ bot, kind, held }, { core, network, workspace }) {
    const botOf = (fault: Fault) => fault.bot ?? core.ledger.state.threads.get(fault.threadId ?? '')?.bot;
    const isWanted = (fault: Fault) =>
      (bot === undefined || botOf(fault) === bot) && fault.kind === (kind ?? fault.kind);
    const cleared = network.faults.clear(isWanted, held);
    // A bot that has left the config can still have faults, but a typo must not pass for success.
    if (cleared === 0 && bot !== undefined) workspace.bot(bot);
    return { cleared };
  },
});

const FaultFields = fields('Injects a fault. With "as" or "in", it hits only that chat.', {
  kind: Kind,
  method: FaultInput.options[0].shape.method,
  count: FaultInput.options[0].shape.count,
  status: z.int().optional().describe('For refuse: 403, 429, or 500 to 599.'),
  retryAfter: z.int().optional().describe('For 429, in seconds.'),
  by: DurationText.optional().describe('For delay.'),
  when: z.enum(['before', 'after']).optional().describe('For kill: before or after the call is applied.'),
  platform: Platform.optional().describe('By default, the one that the scenario is running on.'),
  service: FaultInput.options[0].shape.service,
  optional: z.boolean().optional().describe('The scenario passes even if the fault hits no call.'),
  ...where,
});

/** A step's fields without those that the control API does not know. */
function inputOf(step: z.input<typeof FaultFields>): object {
  const { as: _as, in: _in, optional: _optional, do: _do, ...input } = step as typeof step & { do?: string };
  return input;
}

const inject = botStep({
  name: 'fault',
  main: 'kind',
  fields: FaultFields.superRefine((step, context) => {
    for (const issue of FaultInput.safeParse(inputOf(step), { reportInput: true }).error?.issues ?? []) {
      if (issue.code !== 'unrecognized_keys') context.addIssue({ input: undefined, ...issue });
      else context.addIssue({ code: 'custom', path: issue.keys, message: `is not for ${step.kind}` });
    }
  }),
  timing: 'aside',
  describe: (step) => `fault: ${describeFault(inputOf(step) as FaultInput)}`,
  async perform(step, { call, participants, faults, bot, platform }) {
    const whole = step.service === undefined ? { platform } : {};
    const scope =
      (step.as ?? step.in) === undefined ? whole : { threadId: (await participants.chatOf(step)).id };
    faults.forgetHits();
    const { id } = await call(addFault, FaultInput.parse({ bot, ...scope, ...inputOf(step) }));
    faults.add(id, step);
  },
});

const clear = botStep({
  name: 'clear faults',
  main: 'held',
  fields: fields('Clears all faults. Held calls go through, unless they are dropped.', {
    held: HeldCalls.optional(),
    kind: Kind.optional().describe('Only the faults of this kind.'),
  }),
  timing: 'aside',
  describe: ({ held }) => (held === 'drop' ? 'drops what it held' : 'lifts the faults'),
  perform: ({ held, kind }, { call }) => call(clearFaults, { held, kind }),
});

const waitUntilHeld = expectation({
  name: 'wait until held',
  fields: fields('Waits until a fault holds a call.', { timeout }),
  async perform(step, { waiter }) {
    const ending = await waiter.forOutput(() => waiter.monitor.faults.some(({ held }) => held > 0), step);
    if (ending === 'met') return;
    throw new Unmet(
      `Expected a call to hold, but ${waiter.explain(ending, step)}.`,
      'a held call',
      '(nothing)',
    );
  },
});

const waitUntilHit = expectation({
  name: 'wait until hit',
  fields: fields('Waits until a fault has hit a call. If one is set to refuse, it waits for that.', {
    timeout,
    optional: z.boolean().optional().describe('After the timeout, the scenario goes on.'),
  }),
  async perform(step, { waiter, faults }) {
    const ending = await waiter.monitor.wait({
      until: () => faults.hasNewHit,
      timeoutMs: waiter.timeoutMs(step),
    });
    faults.forgetHits();
    if (ending === 'met' || step.optional) return;
    const fix = ending === 'timed-out' ? ' If none need come, add "optional: true".' : '';
    throw new Unmet(
      `Expected a fault to hit a call, but ${waiter.explain(ending, step)}.${fix}`,
      'a hit',
      '(nothing)',
    );
  },
});

const waitUntilConfirmed = expectation({
  name: 'wait until confirmed',
  fields: fields(
    'Waits until the bot has confirmed all that it was sent. After the timeout, the scenario goes on.',
    {
      timeout,
    },
  ),
  async perform(step, { waiter }) {
    const { monitor } = waiter;
    await monitor.wait({
      until: () => monitor.queued === 0,
      timeoutMs: waiter.timeoutMs({ ...step, optional: true }),
    });
  },
});

const expectHits = expectation({
  name: 'expect hits',
  fields: fields('No fault hits more than so many calls, by the end of a stretch of real time.', {
    atMost: z.int().min(0),
    within: Wait,
  }),
  async perform({ atMost, within }, { waiter: { monitor }, faults }) {
    const hits = () =>
      faults.mostHits ??
      fail('scenario_invalid', 'No fault has been set.', 'Put a "fault" before this step.');
    await monitor.wait({ until: () => hits() > atMost, timeoutMs: parseDuration(within)! });
    if (hits() > atMost)
      throw new Unmet(
        `Expected a fault to hit at most ${countOf(atMost, 'call')}, but it hit ${hits()}.`,
        `${atMost}`,
        `${hits()}`,
      );
  },
});

export const fault = defineAction({
  routes: [addFault, clearFault, clearFaults],
  steps: [inject, waitUntilHeld, waitUntilHit, waitUntilConfirmed, expectHits, clear],
});
