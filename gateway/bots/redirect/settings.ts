import type { Routing } from '../../network/hosts.ts';

export interface Redirect extends Routing {
  port: number;
  /** Where each process reports what it is doing. */
  monitor: { port: number; secret: string };
  isDebugging?: boolean;
  /** The data folder of a throwaway gateway, which is deleted when the run ends. */
  runFolder?: string;
  /** The script that installs the redirect with these settings. */
  loaderPath: string;
  /** The folder of the `node` shim, which must stay first on the PATH. */
  shimFolder?: string;
}

export const preloadOption = (path: string) => `--require "${path.replace(/["\\]/g, '\\$&')}"`;
