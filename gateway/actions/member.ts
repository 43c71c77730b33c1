import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { Membership } from '../core/group.ts';
import { isGroup } from '../core/groups.ts';
import {
  hasRight,
  isAdmin,
  isAllowed,
  isChannel,
  isPresent,
  rejoined,
  requestOf,
} from '../core/membership.ts';
import { requireActive } from '../core/speakers.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { fields, Text, where } from './fields.ts';
import { Acting, actorIn, ById, defineRoute } from './route.ts';

const Status = Membership.shape.status.exclude(['creator']);

function rightFor(from: Membership, to: Membership): string {
  if (isAdmin(from) || isAdmin(to)) return 'promote_members';
  return from.status === 'left' && to.status === 'member' ? 'invite_users' : 'restrict_members';
}

export const setMember = defineRoute({
  name: 'setMember',
  method: 'POST',
  path: '/threads/:id/members',
  summary: 'Adds, removes, promotes or restricts a member of a group, or without `member` the bot',
  params: ById,
  input: Acting.extend({
    member: z.string().optional(),
    status: Status,
    rights: Membership.shape.rights.describe('An administrator has all rights unless they are listed.'),
  }),
  apply({ member, status, rights, ...input }, { core, workspace }) {
    const { thread, user: by } = actorIn(core, input);
    const { groups, speakers } = core;
    if (!isGroup(thread) || thread.group.business) refuse('That thread is not a group.', 'Create one first.');
    requireActive(thread);
    if (member !== undefined) workspace.user(member);
    const from = groups.membership(thread, member);
    if (from.status === 'creator') refuse('The group’s creator stays as they are.', 'Change another member.');
    if (thread.group.kind === 'group' && (rights || status === 'restricted'))
      refuse('A basic group has no rights for single members.', 'Use a supergroup.');
    if (isChannel(thread) && status === 'restricted')
      refuse('A channel has no restricted members.', 'Ban them instead.');
    const botMustBeAdmin =
      isChannel(thread) && PLATFORMS[thread.platform].capabilities.channels === 'administrator';
    if (botMustBeAdmin && member === undefined && status === 'member')
      refuse('A bot can be in a channel only as an administrator.', 'Use "administrator" or "left".');

    if (by === member && status === 'left' && isPresent(from)) return groups.leave(thread, member);
    if (by === member && status === 'member' && !isPresent(from)) {
      if (from.status === 'kicked') refuse(`${by} is banned from the group.`, 'Lift the ban first.');
      return groups.setMembership(thread, member, rejoined(from), by);
    }
    const hasRights = status === 'administrator' || status === 'restricted';
    const to = { status, ...(hasRights && { rights }) };
    // Ordinary members can add others. Any other change takes an administrator with the right to it.
    const isAnswer = requestOf(thread, member) && (status === 'member' || status === 'left');
    const [actor, right] = [
      speakers.requirePresent(thread, by),
      isAnswer ? 'invite_users' : rightFor(from, to),
    ];
    const isForAnyone = right === 'invite_users' && !isChannel(thread) && !isAnswer;
    if (!hasRight(actor, right) && !(isForAnyone && isAllowed(thread, actor, right))) {
      refuse(
        isAdmin(actor) ? `${by} lacks the right ${right}.` : `${by} is not an administrator.`,
        'Act as the group’s creator.',
      );
    }
    if (isAnswer && member) groups.answerRequest(thread, member, status === 'member', by);
    else groups.setMembership(thread, member, to, by);
  },
});

export const member = defineAction({
  routes: [setMember],
  steps: [
    chatStep({
      name: 'member',
      main: 'status',
      fields: fields('Changes the standing of a user in a group, or without one the bot’s.', {
        status: Status,
        user: Text.optional(),
        rights: z.array(Text).optional(),
        ...where,
      }),
      prompt: () => 'a change of members',
      describe: ({ user = 'the bot', status }, userName) => `${userName} sets ${user} to ${status}`,
      perform: ({ user: changed, status, rights }, { id, user }, { call }) =>
        call(setMember, { id, user, member: changed, status, rights }),
    }),
  ],
  export: {
    act(act) {
      const to = detailsOf(act, 'membership', { to: Membership.extend({ status: Status }) })?.to;
      return to && { do: 'member', status: to.status, user: act.member, rights: to.rights };
    },
  },
});
