import { createClient, followEvents, type Client, type StreamEvent } from '../../gateway/api/client.ts';
import { Emitter } from '../../gateway/core/events.ts';

/** How long another tab has to hand over the token, before this one says that it has none. */
const HANDOVER_MS = 1000;

export interface Connection {
  client: Client;
  events: Emitter<StreamEvent>;
}

/**
 * Connects with the token in the address, or else with that of another tab.
 *
 * The token is kept for this tab alone. A cookie would go to every port of this host, such as a Mini App's, and
 * localStorage would be left for whichever program takes this port next. A tab hands the token over only while it
 * is connected, when the origin is known to be the gateway's.
 */
export function connect(): Connection {
  const address = { url: location.origin, token: takeToken() };
  const events = new Emitter<StreamEvent>();
  const tabs = new BroadcastChannel('token');
  let isConnected = false;
  let isFollowing = false;

  function follow(): void {
    if (isFollowing) return;
    isFollowing = true;
    followEvents(address, (event) => {
      isConnected = event.type !== 'disconnected';
      if (event.type === 'connected') tabs.postMessage({ token: address.token });
      if (event.type === 'disconnected' && event.problem.code === 'unauthorized') tabs.postMessage({});
      events.emit(event);
    });
  }

  tabs.addEventListener('message', ({ data: { token } }: MessageEvent<{ token?: string }>) => {
    if (isConnected && !token) tabs.postMessage({ token: address.token });
    if (isConnected || !token) return;
    sessionStorage.setItem('token', (address.token = token));
    follow();
  });
  if (address.token) follow();
  else {
    tabs.postMessage({});
    setTimeout(follow, HANDOVER_MS);
  }
  return { client: createClient(address), events };
}

/** Moves the token out of the address bar, and so out of history and screenshots. */
function takeToken(): string {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const token = fragment.get('token');
  if (token) sessionStorage.setItem('token', token);
  fragment.delete('token');
  history.replaceState(null, '', fragment.size > 0 ? `#${fragment}` : location.pathname);
  return sessionStorage.getItem('token') ?? '';
}
