import type { Accounts, Zod } from '../definition.ts';

export const PHONE_ACCOUNTS: Accounts = {
  setting: 'phone',
  fromSetting: (phone) => phone.replace(/\D/g, ''),
  prefix: '+',
};

export const phoneSetting = (z: Zod) => ({
  phone: z
    .string()
    .regex(
      /^\+?[1-9](?:[ ().-]*\d){6,14}$/,
      'must be a number with its country code, such as "+1 555 010 0001"',
    )
    .optional()
    .describe('Pins the user’s WhatsApp number.'),
});

/** WhatsApp's "click to chat" links. */
export const CHAT_LINKS = {
  pattern: /(?:https?:\/\/)?\b(?:wa\.me\/\d*|api\.whatsapp\.com\/send\/?)\?\S*[^\s.,;:!?)]/gi,
  example: 'https://wa.me/15550100001?text=hello',
};
