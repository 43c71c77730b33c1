import { z } from 'zod';
import { conflictsIn } from '../config/mistakes.ts';
import { Config, UserFields } from '../config/schema.ts';
import { refuse } from '../core/errors.ts';
import { botStep, defineAction } from './action.ts';
import { defineRoute, type Services } from './route.ts';

const SETTING_PREFIX = 'user:';
const User = Config.shape.users.unwrap().element;

type Parts = Pick<Services, 'core' | 'workspace'>;

/** Brings back the users whom an earlier run of the gateway was given. */
export function restoreAddedUsers({ core, workspace }: Parts): void {
  for (const [key, value] of core.ledger.state.settings)
    if (key.startsWith(SETTING_PREFIX)) workspace.addUser(User.parse(value));
}

export function removeAddedUser({ core: { ledger }, workspace }: Parts, key: string): void {
  if (ledger.state.settings.has(SETTING_PREFIX + key))
    ledger.commit({ type: 'unset', key: SETTING_PREFIX + key });
  workspace.removeAddedUser(key);
}

const route = defineRoute({
  name: 'createUser',
  method: 'POST',
  path: '/users',
  summary: 'Adds a user, with the fields of the config. They are kept in the record, and not in that file',
  input: UserFields,
  output: z.object({ key: z.string() }),
  apply(given, { core, workspace }) {
    const [user, { config }] = [User.parse(given), workspace];
    const [conflict] = conflictsIn({ ...config, users: [...config.users, user] });
    if (conflict) refuse(conflict.cause, conflict.fix);
    core.ledger.commit({ type: 'setting', key: SETTING_PREFIX + user.key, value: given });
    workspace.addUser(user);
    return { key: user.key };
  },
});

export const newUser = defineAction({
  routes: [route],
  steps: [
    botStep({
      name: 'new user',
      main: 'key',
      fields: UserFields.describe('Brings in another user, for "as".'),
      timing: 'aside',
      perform: (step, { call }) => call(route, z.object(UserFields.shape).parse(step)),
    }),
  ],
});
