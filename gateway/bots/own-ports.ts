import { mkdirSync, mkdtempSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { join as joinPath, resolve } from 'node:path';
import { Project } from '../config/detect/project.ts';
import type { BotConfig } from '../config/schema.ts';
import { readVariablesOf } from '../config/variables.ts';
import { LOOPBACK_ONLY, portOf } from '../platforms/shared/webhooks/post.ts';
import { join } from './network/proxy.ts';
import { MovedPorts } from './redirect/moved-ports.ts';

/**
 * With "own", each run of a bot listens on free ports in place of its fixed ones. With "relayed", a fixed port that
 * is free also leads there, for a test's code that calls the bot.
 */
export type PortMode = 'own' | 'relayed';

/** As in ":3000", "0.0.0.0:3000", port: 3000, --port 3000, listen(3000) and bind("127.0.0.1:3000"). */
const SERVER_PORT =
  /(?:["'`= ](?:0\.0\.0\.0|\[::\])?:|(?:\b|(?:hook|http|server|app|listen)_?)port\b[^\n\d]{0,30}|(?:listen|bind|serve|socketaddr)(?:[^\n\d]|127\D+0\D+0\D+1|0\D+0\D+0\D+0){0,40}?)(\d{2,5})\b(?![.,] ?\d)/gi;

/** The ports that a bot's settings and code suggest that it will listen on. */
export function guessServerPorts(bot: BotConfig, workspaceFolder: string): Set<number> {
  const variables = Object.entries({ ...readVariablesOf(bot, workspaceFolder).values, ...bot.env });
  const texts = [
    bot.command ?? '',
    ...variables.map(([name, value]) => `${name}=${value}`),
    ...new Project(resolve(workspaceFolder, bot.cwd ?? '.')).sources.map(({ text }) => text),
  ];
  const ports = texts.flatMap((text) => Array.from(text.matchAll(SERVER_PORT), ([, port]) => Number(port)));
  return new Set([...ports, ...(bot.webhook?.url ? [portOf(new URL(bot.webhook.url))] : [])]);
}

/** The gateway's side of the ports that one run of a bot has in place of its fixed ones. */
export class OwnPorts extends MovedPorts {
  /** Each fixed port that has been moved, even if its server has closed since. */
  readonly everMoved = new Set<number>();
  private readonly relays = new Map<number, Server>();

  constructor(
    dataFolder: string,
    private readonly mode: PortMode,
  ) {
    const parent = joinPath(dataFolder, 'ports');
    mkdirSync(parent, { recursive: true });
    super(mkdtempSync(joinPath(parent, 'run-')));
  }

  onListening(): void {
    for (const [asked] of this.pairs) {
      this.everMoved.add(asked);
      if (this.mode !== 'relayed' || this.relays.has(asked)) continue;
      const server = createServer({ allowHalfOpen: true }, (socket) => {
        const port = this.realOf(asked);
        if (port) join(socket, connect({ ...LOOPBACK_ONLY, host: 'localhost', port }));
        else socket.destroy();
      });
      // The port may be another program's, or another run's.
      this.relays.set(
        asked,
        server
          .on('error', () => {})
          .unref()
          .listen(asked, '127.0.0.1'),
      );
    }
  }

  close(): void {
    for (const server of this.relays.values()) server.close();
  }
}
