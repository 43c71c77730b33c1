import { writeFileSync } from 'node:fs';
import PQueue from 'p-queue';
import type { Client } from '../api/client.ts';
import { allowHost, withAllowed } from '../config/edit-network.ts';
import { CONFIG_FILE, readText } from '../config/file.ts';
import type { Config } from '../config/schema.ts';
import { describeProblem, problemOf } from '../core/errors.ts';
import { printable } from '../core/wording.ts';
import type { CheckSubject } from './check-subjects.ts';
import { readLine } from './terminal.ts';

const asked = new Set<string>();

/** Asks the person at the terminal, if there is one, once for each host. Anything but a yes is a no. */
export async function askToAllow(
  bot: string,
  hosts: string[],
  next: string,
  signal: AbortSignal,
): Promise<string[]> {
  const fresh = hosts.filter((host) => !asked.has(`${bot} ${host}`));
  if (fresh.length === 0 || !process.stdin.isTTY || !process.stderr.isTTY) return [];
  for (const host of fresh) asked.add(`${bot} ${host}`);
  process.stderr.write(printable(`Allow ${bot} to connect to ${fresh.join(', ')}, ${next}? [y/N] `));
  return /^y(es)?$/i.test((await readLine(signal))?.trim() ?? '') ? fresh : [];
}

const offers = new PQueue({ concurrency: 1 });

/** For `serve`. The questions take turns, so that each answer belongs to one. A `guessed` config is in no file. */
export function offerToAllow(client: Client, name: string, host: string, guessed?: Config): void {
  offers
    .add(async () => {
      const next = guessed
        ? 'until serve stops, and restart it'
        : `add that to ${CONFIG_FILE} and restart it`;
      if ((await askToAllow(name, [host], next, new AbortController().signal)).length === 0) return;
      const bot = guessed?.bots.find((each) => each.name === name);
      if (bot) Object.assign(bot, withAllowed(bot, [host]));
      else writeFileSync(CONFIG_FILE, allowHost(readText(CONFIG_FILE), name, host));
      // The bot's own state tells of a start that fails.
      client('restartBot', { name }).catch(() => {});
    })
    .catch((error: unknown) => console.error(describeProblem(problemOf(error))));
}

/** A bot without a config takes the hosts into its saved scenarios too. */
export const allowing = ({ bot, reference, ...subject }: CheckSubject, hosts?: string[]): CheckSubject => ({
  ...subject,
  bot: withAllowed(bot, hosts),
  reference: typeof reference === 'object' ? withAllowed(reference, hosts) : reference,
});
