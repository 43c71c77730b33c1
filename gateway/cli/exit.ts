export const EXIT = { fine: 0, failed: 1, couldNotRun: 2 } as const;

/** Aborts on Ctrl-C, on a kill that can be caught, and when an IPC parent goes away. The caller must then exit. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(event, () => stop.abort());
  return stop.signal;
}

/** Exits once what was printed has left: a pipe takes it in pieces. */
export async function exit(code: number): Promise<never> {
  for (const out of [process.stdout, process.stderr]) await new Promise((resolve) => out.write('', resolve));
  process.exit(code);
}
