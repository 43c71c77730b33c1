import type { HostRoute, RealHosts } from '../../platforms/definition.ts';

export interface Redirect {
  port: number;
  /** Where each process reports what it is doing. */
  monitor: { port: number; secret: string };
  /** For each platform that the bot speaks itself. */
  routes: HostRoute[];
  /** Those of every platform, so that a bot cannot log in to one that it does not list. */
  blocked: RealHosts[];
  isDebugging?: boolean;
  /** The data folder of a throwaway gateway, which is deleted when the run ends. */
  runFolder?: string;
  /** The script that installs the redirect with these settings. */
  loaderPath: string;
  /** The folder of the `node` shim, which must stay first on the PATH. */
  shimFolder?: string;
}

export const preloadOption = (path: string) => `--require "${path.replace(/["\\]/g, '\\$&')}"`;
