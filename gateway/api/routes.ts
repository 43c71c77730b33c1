import { OPERATIONS, type Operation } from './operations.ts';

// The build puts the values of this module in its place, so that a client need not carry the gateway's code.

/** The method and the path of every operation, under /api. */
export const ROUTES = Object.fromEntries(
  OPERATIONS.map(({ name, method, path }) => [name, [method, path]]),
) as Record<Operation, [method: string, path: string]>;

/** A reader of the event stream sends it to keep the gateway running. */
export const HOLD_HEADER = 'threadlab-hold';
