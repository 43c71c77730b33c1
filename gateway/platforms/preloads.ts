import { refuseGramJs } from './telegram/gramjs.ts';
import { redirectBaileys } from './whatsapp/preload/baileys.ts';
import { refuseWhatsAppWeb } from './whatsapp/preload/whatsapp-web.ts';

/** For client libraries that need more than their calls rerouted. Each runs in every Node process of every bot. */
export const PRELOADS: ((bot: { isDebugging?: boolean }) => void)[] = [
  redirectBaileys,
  refuseGramJs,
  refuseWhatsAppWeb,
];
