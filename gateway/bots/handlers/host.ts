// The process that a handler module runs in, so that it can be killed, reloaded and debugged.
import { dirname, join } from 'node:path';
import { createBirpc } from 'birpc';
import { createJiti } from 'jiti/static';
import type { Handler, IdentityResolver, Turn } from '../../core/turns/turn.ts';
import { filesNamedIn, listLoadedFiles } from './loaded-files.ts';
import {
  channelOptions,
  toPortable,
  TURN_METHODS,
  type GatewayCalls,
  type HostCalls,
  type Refused,
} from './protocol.ts';

delete process.env.ELECTRON_RUN_AS_NODE;
// One turn's stray promise, such as a reply after a stop, must not take every other turn down with it.
process.on('unhandledRejection', (error) =>
  console.error('[Threadlab] A promise that nothing awaits failed:', error),
);

const path = process.argv[2] as string;
const controllers = new Map<number, AbortController>();
let module: { default?: Handler; identity?: IdentityResolver } = {};

const gateway = createBirpc<GatewayCalls, HostCalls>(
  {
    async handle(turnId, data) {
      const controller = new AbortController();
      controllers.set(turnId, controller);
      const [turn, history, transcripts] = (['turn', 'history', 'transcripts'] as const).map((part) =>
        proxies(turnId, part),
      );
      try {
        await module.default?.({
          ...data,
          ...turn,
          history,
          transcripts,
          signal: controller.signal,
        } as unknown as Turn);
      } catch (error) {
        throw toPortable(error);
      } finally {
        controllers.delete(turnId);
      }
    },
    async identity(context) {
      try {
        return await module.identity?.(context);
      } catch (error) {
        throw toPortable(error);
      }
    },
    abort: (turnId) => controllers.get(turnId)?.abort(),
    ping() {},
  },
  channelOptions(
    (message) => process.send?.(message),
    (listener) => process.on('message', listener),
  ),
);

function proxies(turnId: number, part: keyof typeof TURN_METHODS): object {
  const proxyOf = (method: string) => {
    return (...args: unknown[]) => {
      // Made here, so that a refusal's stack shows the handler's line and not the gateway's.
      const refusal = new Error();
      return gateway.invoke(turnId, part, method, args).catch(({ message, status, code }: Refused) => {
        throw Object.assign(refusal, {
          message,
          ...(status && { status }),
          ...(code && { code }),
          stack: refusal.stack?.replace(/^Error/, () => `Error: ${message}`),
        });
      });
    };
  };
  return Object.fromEntries(TURN_METHODS[part].map((method) => [method, proxyOf(method)]));
}

async function load(): Promise<void> {
  const jiti = createJiti(path, {
    // So that `threadlab` can be imported where only the extension is installed.
    alias: { threadlab: join(__dirname, 'index.js') },
    fsCache: false,
    tsconfigPaths: true,
  });
  const exported = await jiti.import<typeof module | Handler>(path);
  module = {
    default: typeof exported === 'function' ? exported : exported.default,
    identity: (exported as typeof module).identity,
  };
  if (typeof module.default !== 'function')
    throw new Error(`${path} has no default export that is a function.`);
  if (module.identity && typeof module.identity !== 'function')
    throw new Error(`The "identity" of ${path} is not a function.`);
}

void load().then(
  () =>
    gateway.loaded({
      files: listLoadedFiles(__dirname),
      isReady: true,
      hasIdentity: Boolean(module.identity),
    }),
  async (error: unknown) => {
    console.error(error);
    // The fix may be in a file that never loaded, or in one that does not exist yet.
    const files = [...listLoadedFiles(__dirname), ...filesNamedIn(error)];
    await gateway.loaded({ files: [...files, ...files.map(dirname)], isReady: false, hasIdentity: false });
    process.exit(1);
  },
);
