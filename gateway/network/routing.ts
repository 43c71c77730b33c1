import { BlockList, isIP } from 'node:net';
import { canonicalHost } from '../core/allowed.ts';
import type { HostRoute, RealHosts } from './hosts.ts';

/** Where at the gateway a call goes, and the simulator's credential that replaces the bot's own. */
export interface Route {
  path: string;
  authorization?: string;
}

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
const matches = (pattern: string, text: string) => new RegExp(pattern, 'i').test(text);

/** Undefined for a call that is meant for none of the bot's services. */
export function routeFor(routes: HostRoute[], host: string, path: string): Route | undefined {
  const route = routes.find(
    (each) => matches(each.host ?? '', canonicalHost(host)) && matches(each.path, path),
  );
  if (!route) return undefined;
  const kept = route.omit ? path.replace(new RegExp(route.omit, 'gi'), '') : path;
  return { path: kept.replace(new RegExp(route.path, 'i'), route.to), authorization: route.authorization };
}

/** Knows the real services by name, by address and by the paths that relays take. */
export class BlockedHosts {
  private readonly networks = new BlockList();

  constructor(private readonly services: RealHosts[]) {
    for (const range of services.flatMap(({ networks = [] }) => networks)) {
      const [address = '', bits] = range.split('/');
      this.networks.addSubnet(address, Number(bits), familyOf(address));
    }
  }

  readonly has = (host: unknown): host is string => {
    if (typeof host !== 'string') return false;
    const name = canonicalHost(host);
    if (isIP(name)) return this.networks.check(name, familyOf(name));
    return this.services.some(({ domains }) => domains.some((domain) => `.${name}`.endsWith(`.${domain}`)));
  };

  relayAt(path: string): string | undefined {
    return this.services.find(({ relay }) => relay && matches(relay.path, path))?.relay?.name;
  }
}
