import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { newQueryId } from '../core/speakers.ts';
import { chatStep, defineAction, detailsOf } from './action.ts';
import { fields, where } from './fields.ts';
import { Acting, ById, defineRoute, threadWith } from './route.ts';

const route = defineRoute({
  name: 'setBoost',
  method: 'POST',
  path: '/threads/:id/boost',
  summary: 'Boosts a supergroup or a channel, or takes the user’s newest boost back',
  params: ById,
  input: Acting.extend({ isBoosted: z.boolean().default(true) }),
  apply({ id, user: member, isBoosted }, { core }) {
    const thread = threadWith(core, id, 'boosts', 'boosts');
    const { group } = thread;
    const user = member ?? thread.user;
    if (!group || group.kind === 'group')
      refuse('This chat cannot be boosted.', 'Use a supergroup or a channel.');
    core.speakers.requirePresent(thread, user);
    const { boosts: earlier = [] } = group;
    const boost = isBoosted
      ? { id: newQueryId(), user, since: core.clock.now() }
      : (earlier.findLast((each) => each.user === user) ??
        refuse(`${user} has not boosted this chat.`, 'Boost it first.'));
    const boosts = isBoosted ? [...earlier, boost] : earlier.filter((each) => each !== boost);
    core.ledger.commit(
      { type: 'amend-thread', id, fields: { group: { ...group, boosts } } },
      ...core.speakers.act(thread, { kind: 'boost', user, isBoosted }, [
        { kind: isBoosted ? 'boost' : 'unboost', user, boost },
      ]),
    );
  },
});

const stepFor = <Name extends 'boost' | 'unboost'>(name: Name, deed: string) =>
  chatStep({
    name,
    main: 'in',
    fields: fields(`A user ${deed}.`, where),
    prompt: () => 'a change of boosts',
    describe: (_, userName) => `${userName} ${deed}`,
    perform: (_, { id, user }, { call }) => call(route, { id, user, isBoosted: name === 'boost' }),
  });

export const boost = defineAction({
  routes: [route],
  steps: [stepFor('boost', 'boosts the chat'), stepFor('unboost', 'takes a boost back')],
  export: {
    act(act) {
      const details = detailsOf(act, 'boost', { isBoosted: z.boolean() });
      return details && (details.isBoosted ? { do: 'boost' } : { do: 'unboost' });
    },
  },
});
