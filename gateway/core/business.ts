import { z } from 'zod';

// A user can let a bot answer for their own account. Each chat of that account with a customer is then kept as a
// group of the two, since the bot is a third party in it.

export const BusinessRight = z.enum([
  'reply',
  'read_messages',
  'delete_sent_messages',
  'delete_all_messages',
  'edit_name',
  'edit_bio',
  'edit_profile_photo',
  'edit_username',
  'change_gift_settings',
  'view_gifts_and_stars',
  'convert_gifts_to_stars',
  'transfer_and_upgrade_gifts',
  'transfer_stars',
  'manage_stories',
]);
export type BusinessRight = z.infer<typeof BusinessRight>;

export const Connection = z.object({
  isEnabled: z.boolean(),
  rights: z.array(BusinessRight),
  since: z.int(),
});
export type Connection = z.infer<typeof Connection>;

/** It is apart from the customer's own chat with the bot, though the platform gives both one id. */
export const businessAddress = (ownerThreadId: string, customerAccount: string) =>
  `${customerAccount}@${ownerThreadId}`;
