/** Where a connection goes. The `host` of a Unix socket or a named pipe is its path. */
export interface Target {
  host: string;
  port?: number;
}

/** All but the real platforms, or entries such as "api.openai.com", "*.example.com" and "localhost:5432". */
export type Allowed = 'open' | string[];

export const canonicalHost = (host: string) => host.toLowerCase().replace(/^\[|\]$|\.$/g, '');

export const isSocketPath = (host: string) => /^[/\\@]/.test(host);

export const isThisMachine = (host: string) =>
  /^(localhost|(::ffff:)?127(\.\d+){3}|::1?|0\.0\.0\.0)$/.test(canonicalHost(host));

/** All names of this machine are one, since a driver may resolve "localhost" before it dials. */
const nameOf = (host: string) =>
  isSocketPath(host) ? host : isThisMachine(host) ? 'localhost' : canonicalHost(host);

export function parseEntry(entry: string): Target {
  const [, host = entry, port] = /^(\[.*\]|[^:/\\]+):(\d+)$/.exec(entry) ?? [];
  return { host: nameOf(host), port: port === undefined ? undefined : Number(port) };
}

/** The entry that allows a target. A web host is named without its port. */
export function entryFor({ host, port }: Target): string {
  const name = nameOf(host);
  const written = name.includes(':') && !isSocketPath(name) ? `[${name}]` : name;
  const isWebHost = name !== 'localhost' && (port === 443 || port === 80);
  return port === undefined || isWebHost ? written : `${written}:${port}`;
}

/** A target without a port is allowed if any of its ports is. */
export function isAllowed(allowed: Allowed, target: Target): boolean {
  if (allowed === 'open') return true;
  const name = nameOf(target.host);
  return allowed
    .map(parseEntry)
    .some(
      ({ host, port }) =>
        (host.startsWith('*.') ? name.endsWith(host.slice(1)) : host === name) &&
        (port === undefined || port === (target.port ?? port)),
    );
}
