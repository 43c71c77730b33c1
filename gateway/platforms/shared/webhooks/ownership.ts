import { portIsHeld } from '../../../network/held-ports.ts';
import { ThreadlabError } from '../../../core/errors.ts';
import type { PlatformHost } from '../wire-platform.ts';
import { acceptsConnections, portOf, type Address } from './post.ts';

type Place = Pick<Address, 'url'>;

/** For a webhook that is known before the bot starts. */
export async function requireFreePort(bot: string, place: Place): Promise<void> {
  if (await acceptsConnections(place)) throw new ThreadlabError(portIsHeld(bot, place.url));
}

/** Whether another program was listening there before the bot's process began. */
export const isAnothers = (host: PlatformHost, bot: string, { url }: Place) =>
  host.heldPortsOf(bot)?.has(portOf(new URL(url))) === true;

/** For a webhook that is named while the bot runs. Says whether the bot may go on. */
export function claimPort(host: PlatformHost, bot: string, place: Place): boolean {
  if (!isAnothers(host, bot, place)) return true;
  host.refuseRun(bot, portIsHeld(bot, place.url));
  return false;
}
