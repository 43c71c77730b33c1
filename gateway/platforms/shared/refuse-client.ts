import { readFileSync, writeSync } from 'node:fs';
import { onLoad } from './on-load.ts';

export const EXIT_MISCONFIGURED = 78;

/** A Node client that reaches its platform in a way that is not simulated. */
interface RefusedClient {
  /** A CommonJS file of the client's. */
  file: RegExp;
  /** What has the method, among that file's exports. */
  ownerIn(exports: never): object | undefined;
  /** The asynchronous method with which it first reaches out. */
  method: string;
  message: string;
  /** A bot that also depends on one of these packages can do without the client, so it is left running. */
  alternatives?: string[];
}

/** In a bot's process, ends the bot with one line as it begins to use the client. */
export function refuseClient({ file, ownerIn, method, message, alternatives = [] }: RefusedClient): void {
  async function refuse(): Promise<never> {
    writeSync(2, `${message}\n`);
    if (!dependsOnAny(alternatives)) process.exit(EXIT_MISCONFIGURED);
    throw new Error(message);
  }
  onLoad<never>(file, (exports) => Object.assign(ownerIn(exports) ?? {}, { [method]: refuse }));
}

function dependsOnAny(packages: string[]): boolean {
  try {
    const { dependencies = {} } = JSON.parse(readFileSync('package.json', 'utf8'));
    return packages.some((name) => name in dependencies);
  } catch {
    return false;
  }
}
