import { z } from 'zod';
import { Problem } from './schemas.ts';

export const Rewind = z.object({
  bot: z.string(),
  from: z.object({ threadId: z.string(), messageId: z.int() }),
  threadId: z.string().optional().describe('The new thread, once the replay has reached it.'),
  state: z.enum(['running', 'finished', 'stopped', 'failed']),
  stepCount: z.int(),
  doneCount: z.int().describe('The steps that are over, whether or not they could be replayed.'),
  skipped: z.array(z.string()).describe('Each step that could not be replayed, and why.'),
  notes: z.array(z.string()).describe('How else the replay differs from the chat, or from a clean start.'),
  problem: Problem.optional().describe('Why it failed.'),
});
export type Rewind = z.infer<typeof Rewind>;

/** A gateway's rewinds. They are built on its control API, so the command hands them in. */
export interface Rewinds {
  readonly latest: Rewind | undefined;
  /** Rejects, with nothing changed, if the chat cannot be replayed. */
  begin(threadId: string, messageId: number): Promise<{ rewind: Rewind; ended: Promise<void> }>;
  /** Stops the one that is running, or else forgets the latest. */
  end(): Promise<void>;
}
