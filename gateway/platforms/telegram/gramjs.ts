import { refuseClient } from '../shared/refuse-client.ts';
import { CLIENT_PACKAGES } from './packages.ts';

/** Left alone, it would dial Telegram's addresses for ever. */
export const refuseGramJs = () =>
  refuseClient({
    file: /[/\\]telegram[/\\]client[/\\]TelegramClient\.js$/,
    ownerIn: ({ TelegramClient }: { TelegramClient?: { prototype: object } }) => TelegramClient?.prototype,
    method: 'connect',
    message: 'Threadlab cannot run GramJS: it speaks MTProto, and only Telegram’s Bot API is simulated.',
    alternatives: CLIENT_PACKAGES,
  });
