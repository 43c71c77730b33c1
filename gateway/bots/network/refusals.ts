import { CONFIG_FILE } from '../../config/file.ts';

const REGISTRY =
  /(^|\.)(npmjs\.(org|com)|yarnpkg\.com|jsr\.io|deno\.land|pypi\.org|pythonhosted\.org|golang\.org|crates\.io|maven\.(apache\.)?org|gradle\.org|rubygems\.org|packagist\.org|nuget\.org)$/;
const INSTALLS =
  /\b((npm|pnpm|yarn|bun|deno|pip3?|poetry|pipenv|bundle|composer) (i|ci|add|install)|uv sync|go (get|mod download)|cargo fetch)(\s|$)/;
/** Error trackers, analytics and log collectors, at their makers' addresses or the owner's own. */
const TELEMETRY =
  /(^|\.)(sentry|glitchtip|bugsnag|rollbar|honeybadger|airbrake|raygun|posthog|mixpanel|amplitude|segment|google-analytics|datadoghq|newrelic|nr-data|applicationinsights|honeycomb|logtail|betterstackdata|logfire-\w+|smith\.langchain|hc-ping|cronitor)\./;

/** A connection that the bot's settings do not allow. */
export interface Refused {
  /** What would allow it, in "network.allow". */
  entry: string;
  isInstall: boolean;
  /** It is on another machine, at a port of the web's. */
  isWebHost: boolean;
  firstAt: number;
  lastAt: number;
}

export const isInstall = (host: string, command = '') => REGISTRY.test(host) || INSTALLS.test(command);

export const isTelemetry = (host: string) => TELEMETRY.test(host);

export const causeOf = (entries: string[]) =>
  `Threadlab refused a connection to ${new Intl.ListFormat('en-GB').format(entries)}.`;

export function fixFor(refused: Pick<Refused, 'entry' | 'isInstall'>[]): string {
  const entries = refused.map(({ entry }) => entry);
  const list = entries.map((entry) => JSON.stringify(entry)).join(', ');
  const flags = entries.map((entry) => `--allow ${entry}`).join(' ');
  const allow = `To allow it, give the bot "network": { "allow": [${list}] } in ${CONFIG_FILE}, or run the check with ${flags}.`;
  return refused.some((each) => each.isInstall)
    ? `If its command installs packages, install them yourself first, and leave that step out of the command. ${allow}`
    : allow;
}

export const platformRefusal = (host: string) =>
  `Threadlab blocked a connection to ${host}: a bot under test never reaches a real platform, whatever its "network" allows.`;
