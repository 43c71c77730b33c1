import { z } from 'zod';
import { changeSettings, mayChange } from '../core/change-settings.ts';
import { ChatSettings, SettingsChange } from '../core/chat-settings.ts';
import { refuse } from '../core/errors.ts';
import { GROUP_LIMITS, timerNamed, TIMERS, TIMERS_MS } from '../platforms/shared/controls.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { fields, given, mistake, where } from './fields.ts';
import { Acting, actorIn, ById, defineRoute, threadWith } from './route.ts';

const Disappearing = z.enum(TIMERS).describe('How long new messages last.');

const groupFields = {
  title: z.string().trim().min(1).max(GROUP_LIMITS.titleLength).optional(),
  description: z.string().max(GROUP_LIMITS.descriptionLength).optional().describe('An empty one removes it.'),
  ...ChatSettings.omit({ disappearingMs: true }).shape,
  inviteCode: z
    .string()
    .regex(/^[A-Za-z\d]{1,32}$/, 'must be at most 32 letters and digits')
    .optional()
    .describe('Resets the invite link, so that it ends with this.'),
};

const route = defineRoute({
  name: 'changeSettings',
  method: 'POST',
  path: '/threads/:id/settings',
  summary: 'Sets a chat’s timer for disappearing messages, or a group’s title, description and rules',
  params: ById,
  input: Acting.extend({ disappearing: Disappearing.optional(), ...groupFields }),
  apply({ id, user: member, disappearing, ...ofGroup }, { core }) {
    const { thread, user } = actorIn(core, { id, user: member });
    threadWith(core, id, 'chatSettings', 'simulated settings');
    if (thread.group?.kind === 'channel') refuse('A channel has none of these settings.', 'Use a group.');
    if (!thread.group && given(ofGroup, ...Object.keys(groupFields)).length > 0)
      refuse('A private chat has only the setting "disappearing".', 'Change the others in a group.');
    const change = { ...ofGroup, disappearingMs: disappearing && TIMERS_MS[disappearing] };
    const membership = core.speakers.requirePresent(thread, user);
    if (!given(change, ...Object.keys(change)).every((name) => mayChange(thread, membership, name)))
      refuse(`${user} is not an administrator.`, 'Act as the group’s creator.');
    changeSettings(core, thread, change, user);
  },
});

export const settings = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'disappearing',
      main: 'after',
      fields: fields('A user turns disappearing messages on or off in a chat.', {
        after: Disappearing,
        ...where,
      }),
      prompt: () => 'a change of the timer',
      perform: ({ after }, { id, user }, { call }) => call(route, { id, user, disappearing: after }),
    }),
    chatStep({
      name: 'group settings',
      fields: fields('A user changes a group’s title, description or rules.', {
        ...groupFields,
        ...where,
      }).refine(
        (step) => given(step, ...Object.keys(groupFields)).length > 0,
        mistake('changes nothing', 'Give it a title, a description or a rule.'),
      ),
      prompt: () => 'a change of the group',
      perform: (step, { id, user }, { call }) =>
        call(route, { id, user, ...z.object(groupFields).parse(step) }),
    }),
  ],
  export: {
    act(act) {
      const details = detailsOf(act, 'settings', { change: SettingsChange });
      if (!details) return undefined;
      const { disappearingMs, ...ofGroup } = details.change;
      const after = timerNamed(disappearingMs);
      return after ? { do: 'disappearing', after } : { do: 'group settings', ...ofGroup };
    },
  },
});
