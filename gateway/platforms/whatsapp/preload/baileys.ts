import { EventEmitter } from 'node:events';
import { promises, readFileSync, writeSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { AuthenticationCreds, SocketConfig } from '@whiskeysockets/baileys';
import { handOverDictionary, type Sender } from './dictionary.ts';
import { paceHandshake } from './handshake.ts';
import { silenceKeepAlive } from './keep-alive.ts';
import { standInForPhone } from './pairing.ts';
import { callingFiles } from '../../shared/calling-files.ts';
import { EXIT_MISCONFIGURED } from '../../shared/refuse-client.ts';
import { DEVICE_HEADER, ISSUER, ROOT_KEY_HEX, type DeviceCard, type Dictionary } from './linked-device.ts';

const CLIENT_FILE = /^(.+)[/\\]Socket[/\\]Client[/\\]/;

const FOREIGN_CREDENTIALS =
  'Threadlab refused WhatsApp credentials that it did not issue, and changed nothing in them. ' +
  'They did not come from the bot’s copy of its project, but from a database, a variable or your own folder. ' +
  'Keep them for the real WhatsApp, and give the bot a separate, empty auth folder or database here, ' +
  'through "env" in threadlab.json, with "whatsapp" among its "platforms".\n';

const unreadableCredentials = (path: string) =>
  `Threadlab refused WhatsApp credentials that cannot be read, and changed nothing in them. Baileys would overwrite ${path}. ` +
  'Repair that file, or give the bot a separate, empty auth folder.\n';

const { reallyExit } = process as unknown as { reallyExit?(code: number): void };

/** None of the bot's code may run: its error handling, exit handlers or own process.exit could delete the folder. */
function refuseAtOnce(message: string): never {
  writeSync(2, message);
  reallyExit?.call(process, EXIT_MISCONFIGURED);
  // A worker thread has no such function.
  process.kill(process.pid, 'SIGKILL');
  throw new Error(message);
}

interface Client extends EventEmitter, Sender {
  url: URL;
  config: SocketConfig;
  socket?: { send(text: string, done: () => void): void };
}

/**
 * Takes over each Baileys socket as it is made. Its client calls setMaxListeners in its constructor, before it
 * dials or writes anything. Unlike a loader hook, that costs no start-up time and is the same however Baileys
 * was loaded. A socket that is missed here carries no card, so the gateway turns it away.
 * A bot that does not list WhatsApp gets this too: merely blocked, a socket with real credentials could make it delete them.
 */
export function redirectBaileys({
  isDebugging,
  files,
}: {
  isDebugging?: boolean;
  files?: { base: string };
}): void {
  if (isDebugging) silenceKeepAlive();
  guardUnreadableCredentials(files?.base);
  const { setMaxListeners } = EventEmitter.prototype;
  EventEmitter.prototype.setMaxListeners = function (this: EventEmitter, count) {
    const { url, config } = this as Partial<Client>;
    if (url instanceof URL && config?.waWebSocketUrl && config.auth?.creds) takeOver(this as Client);
    return setMaxListeners.call(this, count);
  };
}

/** Baileys takes a creds.json that it cannot read for none, and saves over it. Only in the bot's copy is that harmless. */
function guardUnreadableCredentials(copyFolder?: string): void {
  promises.readFile = new Proxy(promises.readFile, {
    apply(original, self, args) {
      const [path] = args;
      const isLogin =
        typeof path === 'string' &&
        basename(path) === 'creds.json' &&
        callingFiles().some((file) => file.endsWith('use-multi-file-auth-state.js'));
      if (isLogin && !(copyFolder && resolve(path).startsWith(copyFolder)) && isUnreadable(path))
        refuseAtOnce(unreadableCredentials(resolve(path)));
      return Reflect.apply(original, self, args);
    },
  });
}

/** An empty file, as a kill in a save leaves it, has nothing to lose. */
function isUnreadable(path: string): boolean {
  try {
    JSON.parse(readFileSync(path, 'utf8') || '{}');
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ENOENT';
  }
}

function takeOver(client: Client): void {
  const { config } = client;
  const { creds } = config.auth;
  if (creds.platform !== ISSUER && !isBlank(creds)) refuseAtOnce(FOREIGN_CREDENTIALS);
  // From the start, so that credentials which are saved halfway through pairing are known again.
  creds.platform = ISSUER;
  const isPaired = Boolean(creds.account);

  // The bot's own hosts give way to the usual ones, which the redirect sends to the gateway.
  config.customUploadHosts = [];
  client.url = new URL('wss://web.whatsapp.com/ws/chat');
  const headers = { [DEVICE_HEADER]: JSON.stringify(cardOf(creds, isPaired)) };
  client.config = { ...config, agent: undefined, options: { headers } };

  let dictionary: Dictionary | undefined;
  paceHandshake(
    client,
    prepareLibrary(findCaller()).then((found) => void (dictionary = found)),
  );
  handOverDictionary(client, () => dictionary);
  if (!isPaired)
    standInForPhone(client, creds, (secret) => client.socket?.send(JSON.stringify(secret), () => {}));
}

/** Never linked to anything, nor on the way to it. */
const isBlank = ({ account, platform, registered, me }: AuthenticationCreds) =>
  !account && !platform && !registered && !me;

const base64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');

function cardOf(creds: AuthenticationCreds, isPaired: boolean): DeviceCard {
  return {
    phone: isPaired ? creds.me?.id.split(/[:@]/)[0] : undefined,
    identityKey: base64(creds.signedIdentityKey.public),
    signedPreKey: base64(creds.signedPreKey.keyPair.public),
    signedPreKeyId: creds.signedPreKey.keyId,
    awaitsHistory: !creds.accountSyncCounter,
  };
}

/** The address of the `lib` folder of the copy of Baileys that is calling. A bundled copy is out of reach. */
function findCaller(): string | undefined {
  const folder = callingFiles()
    .map((file) => CLIENT_FILE.exec(file)?.[1])
    .find(Boolean);
  return !folder || folder.startsWith('file:') ? folder : pathToFileURL(folder).href;
}

/** Swaps its root of trust, and gives its dictionary. */
async function prepareLibrary(url: string | undefined): Promise<Dictionary | undefined> {
  if (!url) return undefined;
  const { WA_CERT_DETAILS } = await import(`${url}/Defaults/index.js`);
  WA_CERT_DETAILS.PUBLIC_KEY = Buffer.from(ROOT_KEY_HEX, 'hex');
  return import(`${url}/WABinary/constants.js`);
}
