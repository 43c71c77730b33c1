import type { BotConfig } from '../../../config/schema.ts';
import type { PlatformHost } from '../../shared/wire-platform.ts';
import { DEFAULT_CONNECTIONS, type Registration } from './registration.ts';
import { findTarget } from './target.ts';

const ASKS_FOR_UPDATES = /get_?updates|(set|run|create)_?webhook|polling|\.(start|launch)\(|\brun\(bot/i;
/** A library's entry for a posted update, or code that has no library and reads a chat. */
const TAKES_UPDATES = [
  [/webhookCallback|handleUpdate|process_?(new_)?update|feed_\w*update|de_json/i],
  [/api\.telegram\.org/, /\.chat\b|["']chat["']/],
];

/** Where the bot itself listens, for a webhook that it has registered under a public address. */
export function ownOrigin(host: PlatformHost, bot: string, registration: Registration): string | undefined {
  const ports = host.portsOf(bot);
  if (ports.length === 0 || 'url' in findTarget(registration)) return undefined;
  const named = [
    /:(\d+)(\/|$)/.exec(registration.url)?.[1],
    host.factsOf(bot)?.valueOf(/^(WEBHOOK_|WEBAPP_)?PORT$/),
  ];
  return `http://localhost:${named.map(Number).find((port) => ports.includes(port)) ?? ports[0]}`;
}

/** The webhook of a bot that serves one and never asks for updates, since it is set once from outside. */
export function findStanding(
  host: PlatformHost,
  { name, platforms, webhook }: BotConfig,
): Registration | undefined {
  const [[port], facts] = [host.portsOf(name), host.factsOf(name)];
  if (
    port === undefined ||
    !facts ||
    String(platforms) !== 'telegram' ||
    facts.source.includes(ASKS_FOR_UPDATES)
  )
    return undefined;
  const takesUpdates = TAKES_UPDATES.some((signs) => signs.every((sign) => facts.source.includes(sign)));
  const [path] = takesUpdates ? facts.source.paths({ onlyPosted: true }) : [];
  const url = webhook?.url ?? (path && `http://localhost:${port}${path}`);
  if (!url) return undefined;
  const secretToken = webhook?.secretToken ?? facts.valueOf(/(WEBHOOK_SECRET|SECRET_TOKEN)$/) ?? '';
  return { url, secretToken, maxConnections: DEFAULT_CONNECTIONS, hasCertificate: false };
}
