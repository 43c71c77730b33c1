import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { DISCONNECTS } from '../platforms/whatsapp/controls.ts';
import { botStep, defineAction } from './action.ts';
import { fields } from './fields.ts';
import { ByName, defineRoute } from './route.ts';

const route = defineRoute({
  name: 'disconnectBot',
  method: 'POST',
  path: '/bots/:name/disconnect',
  summary: 'Ends a WhatsApp bot’s socket. On `logged-out`, many bots delete their auth folder',
  params: ByName,
  input: z.strictObject({ reason: z.enum(DISCONNECTS) }),
  apply({ name, reason }, { whatsapp, workspace, supervisor }) {
    if (!whatsapp.server?.disconnect(workspace.bot(name).name, reason))
      refuse(`${name} has no WhatsApp socket open.`, 'Start a Baileys bot first.');
    supervisor.bot(name).log(`[Threadlab] Its WhatsApp socket was ended: ${reason}`);
  },
});

export const disconnect = defineAction({
  routes: [route],
  steps: [
    botStep({
      name: 'disconnect',
      main: 'reason',
      fields: fields('Ends a WhatsApp bot’s socket.', { reason: z.enum(DISCONNECTS).optional() }),
      timing: 'aside',
      describe: () => 'ends the bot’s socket',
      perform: ({ reason = 'connection-lost' }, { call, bot }) => call(route, { name: bot, reason }),
    }),
  ],
});
