import { ACTION_ROUTES } from '../actions/index.ts';
import type { InputOf, OutputOf } from '../actions/route.ts';
import { BOT_ROUTES } from './handlers/bots.ts';
import { COPY_ROUTES } from './handlers/copy.ts';
import { GATEWAY_ROUTES } from './handlers/gateway.ts';
import { REWIND_ROUTES } from './handlers/rewind.ts';
import { RUNNER_ROUTES } from './handlers/runners.ts';
import { SHELL_ROUTES } from './handlers/shell.ts';
import { THREAD_ROUTES } from './handlers/threads.ts';
import { TRAFFIC_ROUTES } from './handlers/traffic.ts';
import { USER_ROUTES } from './handlers/users.ts';

/** Every operation of the control API. */
export const OPERATIONS = [
  ...GATEWAY_ROUTES,
  ...BOT_ROUTES,
  ...COPY_ROUTES,
  ...USER_ROUTES,
  ...THREAD_ROUTES,
  ...REWIND_ROUTES,
  ...ACTION_ROUTES,
  ...TRAFFIC_ROUTES,
  ...SHELL_ROUTES,
  ...RUNNER_ROUTES,
];

type Operations = { [Each in (typeof OPERATIONS)[number] as Each['name']]: Each };

export type Operation = keyof Operations;
export type Input<Name extends Operation> = InputOf<Operations[Name]>;
export type Output<Name extends Operation> = OutputOf<Operations[Name]>;
