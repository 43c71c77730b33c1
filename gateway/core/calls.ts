import type { Core } from './core.ts';
import type { Message } from './message.ts';
import type { Thread } from './model.ts';

// A call is two service messages: one as it rings, and one as it ends.

/** The message of the call that is ringing, if one is. */
export function ringingIn({ ledger }: Core, { id }: Thread): Message | undefined {
  const newest = ledger.state.history(id).findLast(({ call }) => call);
  return newest?.call?.state === 'ringing' ? newest : undefined;
}

export function ring({ threads, directory }: Core, thread: Thread, isVideo: boolean): Message {
  const text = `${directory.nameOf(thread.user)} started a ${isVideo ? 'video' : 'voice'} call`;
  const call = {
    id: crypto.randomUUID().replaceAll('-', '').toUpperCase(),
    isVideo,
    state: 'ringing',
  } as const;
  return threads.recordService(thread, { text, service: { kind: 'other' }, call }, thread.user);
}

/** Says whether a call was ringing. */
export function endCall(core: Core, thread: Thread, state: 'missed' | 'declined'): boolean {
  const { call } = ringingIn(core, thread) ?? {};
  if (!call) return false;
  const text = `${thread.bot} ${state} the call`;
  const by = state === 'missed' ? thread.user : undefined;
  core.threads.recordService(thread, { text, service: { kind: 'other' }, call: { ...call, state } }, by);
  return true;
}
