import { portIsHeld } from '../../../network/held-ports.ts';
import { ThreadlabError } from '../../../core/errors.ts';
import type { PlatformHost } from '../wire-platform.ts';
import { acceptsConnections, portOf, type Place } from './post.ts';

/** For a webhook that is known before the bot starts. */
export async function requireFreePort(host: PlatformHost, bot: string, place: Place): Promise<void> {
  if (host.getsOwnPorts(bot)) return;
  if (await acceptsConnections(place)) throw new ThreadlabError(portIsHeld(bot, place.url));
}

/** A bot may register its webhook before it listens. */
const LISTEN_WITHIN_MS = 5000;

const wasHeld = (host: PlatformHost, bot: string, { url }: Place) =>
  host.heldPortsOf(bot)?.has(portOf(new URL(url))) === true;

/** Whether a post would reach another program, which was listening there before the bot's process began. */
export const isAnothers = (host: PlatformHost, bot: string, place: Place) =>
  wasHeld(host, bot, place) && !host.getsOwnPorts(bot);

/**
 * Whether the bot has named a port that another program holds, and has yet to open its own in place of it. One that
 * never does is refused, since it must mean that program, such as a proxy.
 */
export function awaitOwnPort(host: PlatformHost, bot: string, place: Place): boolean {
  const isAwaited = () => wasHeld(host, bot, place) && !host.portRouteOf(bot)(portOf(new URL(place.url)));
  if (!isAwaited()) return false;
  const { pid } = host.statusOf(bot);
  const giveUp = () =>
    host.statusOf(bot).pid === pid && isAwaited() && host.refuseRun(bot, portIsHeld(bot, place.url));
  setTimeout(giveUp, LISTEN_WITHIN_MS).unref();
  return true;
}

/** For a webhook that is named while the bot runs. Says whether the bot may go on. */
export function claimPort(host: PlatformHost, bot: string, place: Place): boolean {
  if (!isAnothers(host, bot, place)) return true;
  host.refuseRun(bot, portIsHeld(bot, place.url));
  return false;
}
