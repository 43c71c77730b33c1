import { actionHandlers } from './actions.ts';
import { groupHandlers } from './groups.ts';
import { botHandlers } from './bots.ts';
import { gatewayHandlers } from './gateway.ts';
import type { Handlers, Services } from './services.ts';
import { threadHandlers } from './threads.ts';
import { userHandlers } from './users.ts';
import { whatsappHandlers } from './whatsapp.ts';
import { wireHandlers } from './wire.ts';

export const createHandlers = (services: Services): Handlers => ({
  ...gatewayHandlers(services),
  ...botHandlers(services),
  ...userHandlers(services),
  ...threadHandlers(services),
  ...actionHandlers(services),
  ...groupHandlers(services),
  ...whatsappHandlers(services),
  ...wireHandlers(services),
});
