import { z } from 'zod';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';

/** One opening of a Mini App. It is signed with the bot's token, so it is never stored. */
export const Launch = z.object({
  id: z.string(),
  source: z.enum(['message', 'keyboard', 'menu']).describe('Where its button is.'),
  button: z.string(),
  initData: z.string().describe('Empty from a keyboard’s button, as on Telegram.'),
  queryId: z.string().optional(),
  url: z.string().optional().describe('The page on this machine, with its launch parameters.'),
  problem: z.object({ message: z.string(), fix: z.string() }).optional().describe('Why there is no `url`.'),
  caveat: z.string().optional(),
});
export type Launch = z.infer<typeof Launch>;

/** Which button opens it. Without a message, it is a key of the keyboard or else the menu button. */
export interface Opening {
  message?: Message;
  button?: string;
  isMenu?: boolean;
  /** The chat's colours, by Telegram's names for them. */
  theme?: Record<string, string>;
}

/** The user's side of the web pages that a bot opens in its chat. */
export interface MiniApps {
  /** The label of the menu button, if that opens one. */
  menuLabel(thread: Thread): string | undefined;
  open(thread: Thread, opening: Opening): Promise<Launch>;
  /** One that is still open. */
  find(thread: Thread, launchId: string): Launch;
  /** From one that is open, or else from that of a key, by default the first. */
  sendData(thread: Thread, data: string, from: { launchId?: string; button?: string }): Message;
  /** Sends a message that the bot has prepared for the user, by default the newest. */
  share(thread: Thread, user: string, preparedId?: string): Message;
}
