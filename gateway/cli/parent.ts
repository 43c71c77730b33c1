import type { Address } from '../api/client.ts';
import type { Problem } from '../core/errors.ts';

/** What the command tells a parent that started it with an IPC channel, as the extension does. */
export type ParentMessage = { type: 'listening'; address: Address } | { type: 'failed'; problem: Problem };

/** A command with messages of its own names their type. */
export function tellParent<Own extends { type: string } = never>(
  message: ParentMessage | NoInfer<Own>,
): Promise<unknown> {
  return new Promise((resolve) => (process.send ? process.send(message, resolve) : resolve(undefined)));
}

/** The variables that put a bot under the parent's debugger, if the parent asks for that. */
export function debugOfParent(): { env: Record<string, string> } | undefined {
  const json = process.env.THREADLAB_DEBUG_ENV;
  return json ? { env: JSON.parse(json) } : undefined;
}
