import { readFileSync, writeSync } from 'node:fs';
import { onLoad } from './on-load.ts';

export const EXIT_MISCONFIGURED = 78;

/** A Node client that reaches its platform in a way that is not simulated. */
interface RefusedClient {
  /** The CommonJS file that exports its class. */
  file: RegExp;
  classIn(exports: never): { prototype: object } | undefined;
  /** The asynchronous method with which it first reaches out. */
  method: string;
  message: string;
  /** A bot that also depends on one of these packages can do without the client, so it is left running. */
  alternatives?: string[];
}

/** In a bot's process, ends the bot with one line as it begins to use the client. */
export function refuseClient({ file, classIn, method, message, alternatives = [] }: RefusedClient): void {
  async function refuse(): Promise<never> {
    writeSync(2, `${message}\n`);
    if (!dependsOnAny(alternatives)) process.exit(EXIT_MISCONFIGURED);
    throw new Error(message);
  }
  onLoad<never>(file, (exports) => Object.assign(classIn(exports)?.prototype ?? {}, { [method]: refuse }));
}

function dependsOnAny(packages: string[]): boolean {
  try {
    const { dependencies = {} } = JSON.parse(readFileSync('package.json', 'utf8'));
    return packages.some((name) => name in dependencies);
  } catch {
    return false;
  }
}
