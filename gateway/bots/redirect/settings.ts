import type { Allowed } from '../../core/allowed.ts';
import type { Routing } from '../../network/hosts.ts';
import type { TrustFiles } from '../network/trust-files.ts';

/** Real paths. */
export interface SealedFiles {
  /** The root of the owner's project, which the bot may not change. */
  owner: string;
  /** The copy of that root. */
  copy: string;
  /** The owner's other folders and files that the copy was made from, or links to. */
  others: string[];
  /** A path in the copy is this, followed by the owner's. */
  base: string;
}

export interface Redirect extends Routing {
  port: number;
  /** Where each process reports what it is doing. */
  monitor: { port: number; secret: string };
  proxy: { port: number; password: string; isInNamespace: boolean } & TrustFiles;
  /** What the bot may reach besides the gateway. The monitor is asked about anything else. */
  allow: Allowed;
  isDebugging?: boolean;
  /** The data folder of a throwaway gateway, which is deleted when the run ends. */
  runFolder?: string;
  /** The folder of `MovedPorts`. Absent if the bot keeps its fixed ports. */
  portsFolder?: string;
  /** Absent for a bot that runs in place. */
  files?: SealedFiles;
  /** The file that says how far the bot's clock is ahead. Absent for a bot that keeps real time. */
  leadPath?: string;
  /** The script that installs the redirect with these settings. */
  loaderPath: string;
  /** The file of `Intercepts`, which changes as stubs come and go. */
  interceptsPath: string;
  /** The folder of the `node` shim, which must stay first on the PATH. */
  shimFolder?: string;
}

export const proxyLogin = ({ password }: { password: string }) => `threadlab:${password}`;

export const proxyAuthorization = (proxy: { password: string }) =>
  `Basic ${Buffer.from(proxyLogin(proxy)).toString('base64')}`;

export const preloadOption = (path: string) => `--require "${path.replace(/["\\]/g, '\\$&')}"`;
