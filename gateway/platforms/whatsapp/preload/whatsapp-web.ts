import { refuseClient } from '../../shared/refuse-client.ts';

/** It is stopped before it opens its browser, whose profile may hold a real login. */
export const refuseWhatsAppWeb = () =>
  refuseClient({
    file: /[/\\]whatsapp-web\.js[/\\]src[/\\]Client\.js$/,
    classIn: (Client: { prototype: object }) => Client,
    method: 'initialize',
    message:
      'Threadlab cannot run whatsapp-web.js: it drives a browser, and only Baileys and the Cloud API are simulated.',
  });
