/** Names the process that makes a redirected call. */
export const PID_HEADER = 'x-threadlab-pid';

export interface Redirect {
  port: number;
  /** Where each process reports what it is doing. */
  monitor: { port: number; secret: string };
  /** The simulator's credentials, for each platform that the bot speaks itself. */
  telegramToken?: string;
  cloudToken?: string;
  whatsappToken?: string;
  isDebugging?: boolean;
  /** The data folder of a throwaway gateway, which is deleted when the run ends. */
  runFolder?: string;
  /** The script that installs the redirect with these settings. */
  loaderPath: string;
  /** The folder of the `node` shim, which must stay first on the PATH. */
  shimFolder?: string;
}

export const preloadOption = (path: string) => `--require "${path.replace(/["\\]/g, '\\$&')}"`;
