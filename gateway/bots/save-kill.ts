import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { readIfSmall } from '../config/file.ts';
import type { BotConfig } from '../config/schema.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { removePath } from '../remove-path.ts';
import { armedPathIn, reportPathIn, type EmptiedFile } from './redirect/save-kill.ts';

const BACKUP = /(\.(bak|backup|old|prev)|[_-](bak|backup))(\.\w+)?$|~$/;
/** Python reads these patterns too. */
const NO_DATA = [
  /(^|\/)(\.?(logs?|caches?|te?mp|backups?|downloads?)|node_modules|__pycache__|\.git)\//,
  /(^|[/._-])(logs?|cache|te?mp|pid|lock|heartbeat|health|healthcheck)([._-][^/]*)?$/,
  /\.(new|part|partial|swp|out|err|pyc)$/,
  // A bot makes or downloads these anew for each answer.
  /\.(png|jpe?g|gif|webp|svg|mp[34]|m4a|og[ag]|opus|wav|webm|pdf|docx|zip|html)$/,
  BACKUP,
];

/** Matches the paths, from the root of the copy, of files that hold none of a bot's own data. */
export function noDataPattern({ platforms }: BotConfig): RegExp {
  const logins = platforms
    .flatMap((platform) => PLATFORMS[platform].savedLogin ?? [])
    .flatMap(({ file, keyFiles }) => [`${file}$`, keyFiles.source.replace(/^\^/, '')])
    .map((name) => `(^|/)${name}`);
  return new RegExp([...NO_DATA.map(({ source }) => source), ...logins].join('|'), 'i');
}

/** A bot that first copies a file aside has lost nothing. */
function hasBackup({ path, size }: EmptiedFile): boolean {
  const folder = dirname(path);
  return readdirSync(folder)
    .filter((name) => name.startsWith(parse(path).name) && BACKUP.test(name))
    .some((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size === size);
}

/**
 * Has a bot's preloads kill it when it next opens one of its files in a way that empties it. The two sides speak
 * through files, since any thread must be able to do so in the middle of a call.
 */
export class SaveKill {
  /** Whether it has been armed at all. */
  wasArmed = false;
  /** What the last kill left empty, with no backup. */
  emptied?: EmptiedFile;

  constructor(private readonly folder: string) {
    // An earlier gateway may have left them.
    for (const path of [armedPathIn(folder), reportPathIn(folder)]) removePath(path);
  }

  arm(bot: BotConfig): void {
    [this.wasArmed, this.emptied] = [true, undefined];
    writeFileSync(armedPathIn(this.folder), noDataPattern(bot).source);
  }

  disarm(): void {
    removePath(armedPathIn(this.folder));
  }

  /** Call it when a process has ended. Says, once, that the kill has come. */
  takeReport(): boolean {
    const report = this.wasArmed && readIfSmall(reportPathIn(this.folder));
    if (!report) return false;
    removePath(reportPathIn(this.folder));
    const file = JSON.parse(report) as EmptiedFile;
    this.emptied = hasBackup(file) ? undefined : file;
    return true;
  }
}
