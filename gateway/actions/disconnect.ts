import { z } from 'zod';
import { refuse } from '../core/errors.ts';
import { appsWith, PLATFORMS } from '../platforms/registry.ts';
import { DISCONNECTS } from '../platforms/shared/controls.ts';
import { botStep, defineAction } from './action.ts';
import { fields } from './fields.ts';
import { ByName, defineRoute } from './route.ts';

const APPS = appsWith('socket');

const route = defineRoute({
  name: 'disconnectBot',
  method: 'POST',
  path: '/bots/:name/disconnect',
  summary: `Ends a ${APPS} bot’s socket. On \`logged-out\`, many bots delete their auth folder`,
  params: ByName,
  input: z.strictObject({ reason: z.enum(DISCONNECTS) }),
  apply({ name, reason }, { wires, workspace, supervisor }) {
    const platform =
      workspace.bot(name).platforms.find((id) => wires[id].disconnect?.(name, reason)) ??
      refuse(`${name} has no ${APPS} socket open.`, 'Start a bot that keeps one open first.');
    supervisor.bot(name).log(`[Threadlab] Its ${PLATFORMS[platform].app} socket was ended: ${reason}`);
  },
});

export const disconnect = defineAction({
  routes: [route],
  steps: [
    botStep({
      name: 'disconnect',
      main: 'reason',
      fields: fields(`Ends a ${APPS} bot’s socket.`, { reason: z.enum(DISCONNECTS).optional() }),
      timing: 'aside',
      describe: () => 'ends the bot’s socket',
      perform: ({ reason = 'connection-lost' }, { call, bot }) => call(route, { name: bot, reason }),
    }),
  ],
});
