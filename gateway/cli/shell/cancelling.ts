import { randomUUID } from 'node:crypto';
import pTimeout from 'p-timeout';
import type { Client } from '../../api/client.ts';
import type { StepAnswer, StepRequest } from '../../api/step-schemas.ts';
import { STOP_SIGNALS } from '../exit.ts';

/** A gateway that does not answer must not keep a command from ending. */
const CANCELLING_MS = 1000;

/** On `signal` the gateway gives the step up, and keeps what the bot has done for the next answer. */
export async function performStep(
  client: Client,
  request: StepRequest,
  signal: AbortSignal,
): Promise<StepAnswer> {
  signal.throwIfAborted();
  const id = randomUUID();
  try {
    return await pTimeout(client('performStep', { ...request, id }), { milliseconds: Infinity, signal });
  } finally {
    if (signal.aborted)
      await pTimeout(client('cancelStep', { id }), { milliseconds: CANCELLING_MS }).catch(() => {});
  }
}

/** Ctrl-C or a kill cancels the step, and then ends this process as it would have. */
export async function performUnlessStopped(client: Client, request: StepRequest): Promise<StepAnswer> {
  const stop = new AbortController();
  const onSignal = (name: string) => stop.abort(name);
  for (const name of STOP_SIGNALS) process.on(name, onSignal);
  try {
    return await performStep(client, request, stop.signal);
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, onSignal);
    if (stop.signal.aborted) process.kill(process.pid, stop.signal.reason);
  }
}
