import { z } from 'zod';

export const KeptEntry = z.object({
  id: z.string(),
  role: z.string(),
  text: z.string(),
  platform: z.string(),
  threadId: z.string(),
  timestamp: z.number().describe('On the bot’s clock.'),
});

export const KeptTranscript = z.object({
  userKey: z.string(),
  shape: z.enum(['threadlab', 'chat-sdk']).describe('Whose stored shape it is in.'),
  entries: z.array(KeptEntry).describe('The newest 200, oldest first.'),
  unreadable: z.int().describe('How many of those were left out because they are no entries.'),
});
export type KeptTranscript = z.infer<typeof KeptTranscript>;

export const KeptTranscripts = z.object({
  place: z.string().describe('The store’s address, without its user, password or query.'),
  transcripts: z
    .array(KeptTranscript)
    .describe(
      'At most 100: those kept under Threadlab, then the rest, each with the most recently written first.',
    ),
  hasMore: z.boolean().describe('The store may hold more than these.'),
});
export type KeptTranscripts = z.infer<typeof KeptTranscripts>;
