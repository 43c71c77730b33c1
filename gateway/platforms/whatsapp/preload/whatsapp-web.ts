import { refuseClient } from '../../shared/refuse-client.ts';

/** They have one ancestor, and each opens its browser in `create`. */
const PACKAGES = ['wppconnect', 'venom-bot', 'wa-automate'];

const refusalOf = (name: string) =>
  `Threadlab cannot run ${name}: it drives a browser, and only Baileys and the Cloud API are simulated.`;

/** Each is stopped before it opens its browser, whose profile may hold a real login. */
export function refuseWhatsAppWeb(): void {
  refuseClient({
    file: /[/\\]whatsapp-web\.js[/\\]src[/\\]Client\.js$/,
    ownerIn: (Client: { prototype: object }) => Client.prototype,
    method: 'initialize',
    message: refusalOf('whatsapp-web.js'),
  });
  for (const name of PACKAGES)
    refuseClient({
      file: new RegExp(
        ['', name, 'dist', 'controllers', String.raw`initializer\.js$`].join(String.raw`[/\\]`),
      ),
      ownerIn: (exports: object) => exports,
      method: 'create',
      message: refusalOf(name),
    });
}
