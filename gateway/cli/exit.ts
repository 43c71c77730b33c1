export const EXIT = { fine: 0, failed: 1, couldNotRun: 2 } as const;

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Aborts on Ctrl-C, on a kill that can be caught, and when an IPC parent goes away. The caller must then exit. */
export function stopSignal(events = [...STOP_SIGNALS, 'disconnect']): AbortSignal {
  const stop = new AbortController();
  for (const event of events) process.on(event, () => stop.abort());
  return stop.signal;
}

/** Exits once what was printed has left: a pipe takes it in pieces. */
export async function exit(code: number): Promise<never> {
  for (const out of [process.stdout, process.stderr]) await new Promise((resolve) => out.write('', resolve));
  process.exit(code);
}
