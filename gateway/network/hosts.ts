// Each service supplies these as plain data, which the chat can bundle and a bot's process can be given.

/** The calls that go to the gateway. Patterns are text and ignore case, since a bot's process gets them as JSON. */
export interface HostRoute {
  /** Without it, any host. */
  host?: string;
  path: string;
  /** The path at the gateway, as a replacement for what `path` matched. */
  to: string;
  /** The simulator's credential, in place of the bot's own. */
  authorization?: string;
  /** What is taken out of the path, because it holds the bot's own credentials. */
  omit?: string;
}

/** Where the real service is. No bot may connect there, whichever services it uses. */
export interface RealHosts {
  /** Each with its subdomains. */
  domains: string[];
  networks?: string[];
  /** A path that mirrors on any host pass on to the service, and what a refusal calls them. */
  relay?: { path: string; name: string };
}

/** Where one bot's calls go. */
export interface Routing {
  routes: HostRoute[];
  /** Those of every service, so that a bot cannot log in to a platform that it does not list. */
  blocked: RealHosts[];
}
