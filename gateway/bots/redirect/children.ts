import childProcess from 'node:child_process';
import workerThreads from 'node:worker_threads';

type Protect = (env: NodeJS.ProcessEnv) => NodeJS.ProcessEnv;
type Spawner = { spawn(options: { envPairs?: string[] }): unknown };

/** Keeps the redirect in every child and worker, even one that is given an environment of its own. */
export function protectChildren(protect: Protect): void {
  // Every asynchronous way to start a process ends in this method.
  const prototype = childProcess.ChildProcess.prototype as unknown as Spawner;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const env = Object.fromEntries((options.envPairs ?? []).map(splitPair));
    const envPairs = Object.entries(protect(env)).map(([name, value]) => `${name}=${value}`);
    return spawn.call(this, { ...options, envPairs });
  };

  const protectOptions = (args: unknown[]) =>
    args.map((arg) => {
      const env = (arg as { env?: unknown } | undefined)?.env;
      return env && typeof env === 'object' ? { ...(arg as object), env: protect({ ...env }) } : arg;
    });
  for (const name of ['spawnSync', 'execSync', 'execFileSync'] as const) {
    const apply = (original: () => unknown, self: unknown, args: unknown[]) => {
      // A child that is given no environment gets this process's, which lacks the proxy.
      const { env } = process;
      process.env = protect({ ...env });
      try {
        return Reflect.apply(original, self, protectOptions(args));
      } finally {
        process.env = env;
      }
    };
    Object.assign(childProcess, { [name]: new Proxy(childProcess[name] as () => unknown, { apply }) });
  }
  workerThreads.Worker = new Proxy(workerThreads.Worker, {
    construct: (original, args, subclass) => Reflect.construct(original, protectOptions(args), subclass),
  });
}

/** From the second character on: Windows has variables named like "=C:". */
function splitPair(pair: string): [string, string] {
  const equals = pair.indexOf('=', 1);
  return [pair.slice(0, equals), pair.slice(equals + 1)];
}
