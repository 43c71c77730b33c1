import { refuseGramJs } from './telegram/gramjs.ts';
import { redirectBaileys } from './whatsapp/preload/baileys.ts';
import { refuseWhatsAppWeb } from './whatsapp/preload/whatsapp-web.ts';

/** For client libraries that need more than their calls rerouted. Each runs in every Node process of every bot. */
export const PRELOADS: ((bot: { isDebugging?: boolean; files?: { base: string } }) => void)[] = [
  redirectBaileys,
  refuseGramJs,
  refuseWhatsAppWeb,
];

/** Patterns of the files in which client libraries set their keep-alives, and their time limits on calls. */
export const CLIENT_CONNECTION_FILES = ['/grammy/out/core/client\\.js$', '/baileys/lib/Socket/socket\\.js$'];

/** It has the `delay` that both Baileys and bots call, so a timer from there belongs to the file before it. */
export const CLIENT_HELPER_FILE = /\/baileys\/lib\/Utils\/generics\.js$/;
