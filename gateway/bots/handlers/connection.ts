import { createBirpc } from 'birpc';
import pTimeout from 'p-timeout';
import { fail } from '../../core/errors.ts';
import { mapTexts } from '../../core/secrets.ts';
import type { Handler, IdentityResolver, Turn } from '../../core/turns/turn.ts';
import type { BotProcess } from '../bot-process.ts';
import { channelOptions, TURN_METHODS, type GatewayCalls, type HostCalls, type Refused } from './protocol.ts';

const FROZEN_AFTER_MS = 3000;

interface ConnectionEvents {
  /** Rewrites the paths that the host names, which are those of its copy. */
  withOwnersPaths(text: string): string;
  onLoaded(files: string[], isReady: boolean): void;
  /** The module's exports, as functions that run in the other process. */
  onReady(handle: Handler, identity: IdentityResolver | undefined): void;
  /** It did not even acknowledge an abort: it is in a loop that only a kill ends. */
  onFrozen(): void;
}

/** Gives a function that settles once all that was on its way, in either direction, has arrived. It counts what has. */
export function connectToHost(process: BotProcess, events: ConnectionEvents): () => Promise<number> {
  let activity = 0;
  const turns = new Map<number, Turn>();
  let lastTurnId = 0;

  const host = createBirpc<HostCalls, GatewayCalls>(
    {
      loaded({ files, isReady, hasIdentity }) {
        events.onLoaded(files.map(events.withOwnersPaths), isReady);
        if (isReady)
          events.onReady(
            handle,
            hasIdentity ? (context) => host.identity(context).catch(rethrow) : undefined,
          );
      },
      async invoke(turnId, part, method, args) {
        const turn =
          turns.get(turnId) ?? fail('turn_over', 'The turn is over.', 'Await every call before returning.');
        const target = (part === 'turn' ? turn : turn[part]) as unknown as Record<
          string,
          (...args: unknown[]) => unknown
        >;
        if (!(TURN_METHODS[part] as readonly string[]).includes(method)) return undefined;
        try {
          activity++;
          return await target[method]?.(...args);
        } catch (error) {
          const { message, status, code } = error as Refused;
          throw { message, status, code } satisfies Refused;
        } finally {
          activity++;
        }
      },
    },
    channelOptions(
      (message) => process.relay(message),
      (listener) => process.relayed.subscribe(listener),
    ),
  );

  function rethrow(error: unknown): never {
    throw mapTexts(error, events.withOwnersPaths);
  }

  async function handle(turn: Turn): Promise<void> {
    const { message, platform, threadId, userKey, attempt, context, sent, signal } = turn;
    const turnId = ++lastTurnId;
    const onAbort = () => {
      turns.delete(turnId);
      const patience = setTimeout(events.onFrozen, FROZEN_AFTER_MS);
      void Promise.race([host.abort(turnId), process.gone]).finally(() => clearTimeout(patience));
    };
    turns.set(turnId, turn);
    activity++;
    signal.addEventListener('abort', onAbort);
    try {
      await host
        .handle(turnId, { message, platform, threadId, userKey, attempt, context, sent })
        .catch(rethrow);
    } finally {
      signal.removeEventListener('abort', onAbort);
      turns.delete(turnId);
      activity++;
    }
  }

  return async () => {
    await pTimeout(host.ping(), { milliseconds: FROZEN_AFTER_MS, fallback() {} });
    return activity;
  };
}
