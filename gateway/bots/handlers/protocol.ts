import { messageOf } from '../../core/errors.ts';
import { isTransient, stackOf } from '../../core/turns/failures.ts';
import type { IdentityContext, Turn } from '../../core/turns/turn.ts';

export const TURN_METHODS = {
  turn: ['reply', 'react', 'staySilent'],
  history: ['read', 'search'],
  transcripts: ['append', 'list', 'count', 'delete'],
} as const;

type TurnData = Pick<Turn, 'message' | 'platform' | 'threadId' | 'userKey' | 'attempt' | 'context' | 'sent'>;

/** What the gateway asks of the process that hosts a handler. */
export interface HostCalls {
  handle(turnId: number, data: TurnData): Promise<void>;
  identity(context: IdentityContext): Promise<string | null | undefined>;
  abort(turnId: number): void;
  /** Its answer comes after all that the host has sent so far. */
  ping(): void;
}

/** What that process asks of the gateway. It can reach only the turns that it was given. */
export interface GatewayCalls {
  loaded(report: { files: string[]; isReady: boolean; hasIdentity: boolean }): void;
  invoke(turnId: number, part: keyof typeof TURN_METHODS, method: string, args: unknown[]): Promise<unknown>;
}

/** Why a call failed. It is a plain object, since an Error would cross to the host without its own fields. */
export interface Refused {
  message: string;
  status?: number;
  code?: string;
}

/** Judged where it was thrown: no copy of an error keeps all that tells whether to retry. */
export const toPortable = (error: unknown) => ({
  message: messageOf(error),
  stack: stackOf(error),
  isTransient: isTransient(error),
});

/** Frames are tagged, since a handler's own code may use the same channel, as process.send('ready') does. */
export function channelOptions(
  send: (message: object) => void,
  subscribe: (listener: (message: unknown) => void) => void,
) {
  return {
    timeout: -1,
    post: (frame: unknown) => send({ threadlab: frame }),
    on(listener: (frame: unknown) => void) {
      subscribe((message) => {
        const frame = (message as { threadlab?: unknown } | null)?.threadlab;
        if (frame) listener(frame);
      });
    },
  };
}
