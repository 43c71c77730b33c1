import readline from 'node:readline';
import type { MonitorCalls } from './monitor-protocol.ts';

type Reports = Pick<MonitorCalls, 'prompting' | 'readsInput' | 'missedVariable'>;

/** Reports what the process wants and does not have: a line on its standard input, or a variable. */
export function reportWants(gateway: Reports): void {
  // Node makes the stream when it is first asked for, and making it here would change a bot that reads the file itself.
  const original = Object.getOwnPropertyDescriptor(process, 'stdin');
  let stdin: NodeJS.ReadStream | undefined;
  Object.defineProperty(process, 'stdin', {
    ...original,
    get: () => (stdin ??= original?.get?.call(process).once('resume', () => gateway.readsInput())),
  });

  for (const { prototype } of [readline.Interface, readline.promises.Interface]) {
    prototype.question = new Proxy(prototype.question, {
      apply(question, asker: readline.Interface & { input?: unknown }, args) {
        const result: unknown = Reflect.apply(question, asker, args);
        if (!stdin || asker.input !== stdin) return result;
        // The stream says so only on the next tick, and the answer may come before that is heard.
        gateway.readsInput();
        gateway.prompting(String(args[0]));
        if (!asker.listeners('close').includes(onClose)) asker.once('close', onClose);
        return result;
      },
    }) as never;
  }
  const onClose = () => void gateway.prompting(null);

  // Only a name that the environment lacks gets as far as its prototype.
  const told = new Set<string>();
  const misses = new Proxy(Object.getPrototypeOf(process.env) as object, {
    get(target, name, receiver) {
      if (typeof name === 'string' && !(name in target) && !told.has(name)) {
        told.add(name);
        gateway.missedVariable(name);
      }
      return Reflect.get(target, name, receiver);
    },
  });
  Object.setPrototypeOf(process.env, misses);
}
