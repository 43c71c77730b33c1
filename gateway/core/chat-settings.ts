import { z } from 'zod';
import { UserKey } from './user-key.ts';

/** What people can switch in a chat, on a platform that has the `chatSettings` capability. */
export const ChatSettings = z.object({
  disappearingMs: z.int().min(0).optional().describe('How long new messages last. 0 is for ever.'),
  onlyAdminsSend: z.boolean().optional(),
  onlyAdminsEdit: z.boolean().optional().describe('Only they can change its title, description and timer.'),
  onlyAdminsAdd: z.boolean().optional(),
  needsApproval: z.boolean().optional().describe('An administrator must let in whoever uses its link.'),
  inviteCode: z.string().optional().describe('The end of its invite link.'),
});
export type ChatSettings = z.infer<typeof ChatSettings>;

export const SettingsChange = ChatSettings.extend({
  title: z.string().optional(),
  description: z.string().optional().describe('An empty one removes it.'),
});
export type SettingsChange = z.infer<typeof SettingsChange>;

/** It is kept apart from the settings, since it is erased with the user who wrote it. */
export const Description = z.object({ text: z.string(), user: UserKey.optional(), at: z.int() });
