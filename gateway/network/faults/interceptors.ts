import type { Core } from '../../core/core.ts';
import type { Flow, Ruling } from '../flow.ts';
import type { CallRules } from '../service.ts';
import { FloodMeter } from './flood.ts';
import type { Fault } from './schema.ts';

/** Rules on a call before it is applied, or passes it on with `next`. */
export type Interceptor = (flow: Flow, next: () => Promise<Ruling>) => Promise<Ruling>;

/** Joins interceptors, the outermost first. A call that passes them all may go. */
export const compose = (...interceptors: Interceptor[]) =>
  interceptors.reduceRight<(flow: Flow) => Promise<Ruling>>(
    (rest, intercept) => (flow) => intercept(flow, () => rest(flow)),
    async () => 'go',
  );

export const killBefore: Interceptor = async (flow, next) => {
  const death = flow.botDeath ?? flow.kill('before');
  if (!death) return next();
  await flow.waitFor(death);
  return flow.lose('The bot was killed first');
};

export const withhold: Interceptor = async (flow, next) =>
  flow.take('withhold') ? flow.lose('It was withheld') : next();

/** A released call starts over, since faults may have been added while it waited. */
export const holdOrDelay: Interceptor = async (flow, next) => {
  const fault = flow.faults('hold', 'delay').find((each) => !flow.holders.includes(each));
  if (!fault) return next();
  return (await flow.hold(fault)) === 'drop' ? flow.lose('It was held, and then dropped') : flow.admit();
};

export const refuse: Interceptor = async (flow, next) => {
  const fault = flow.take('refuse');
  return fault ? { status: fault.status, retryAfter: fault.retryAfter ?? 1 } : next();
};

export function limitFloods(
  { ledger, clock }: Pick<Core, 'ledger' | 'clock'>,
  services: ReadonlyMap<string, CallRules>,
): Interceptor {
  const meters = new WeakMap<Fault, FloodMeter>();
  return async (flow, next) => {
    const [fault] = flow.faults('flood-limits');
    const thread = ledger.state.threads.get(flow.call.threadIds[0] ?? '');
    if (!fault || !thread) return next();
    const meter = meters.get(fault) ?? new FloodMeter();
    meters.set(fault, meter);
    const excess = meter.admit(services.get(flow.call.service)?.floodLimits ?? [], thread, clock.now());
    if (!excess) return next();
    flow.hit(fault);
    return { status: 429, ...excess };
  };
}

export const cut: Interceptor = async (flow, next) =>
  flow.take('cut') ? flow.lose('The connection was cut') : next();
