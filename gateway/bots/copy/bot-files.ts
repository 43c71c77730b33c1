import { resolve } from 'node:path';
import type { BotConfig } from '../../config/schema.ts';
import type { Workspace } from '../../config/workspace.ts';
import { fail, messageOf, ThreadlabError } from '../../core/errors.ts';
import { claimHome, removeAbandonedHomes } from './homes.ts';
import type { WrittenFile } from './mirror.ts';
import { ProjectCopy } from './project-copy.ts';
import { rootsOf } from './roots.ts';

const runsInCopy = (bot: BotConfig) => bot.files === 'copy' && Boolean(bot.command ?? bot.handler);

/** The files of one gateway's bots. They share one copy, as they would share the owner's folder. */
export class BotFiles {
  readonly isCopied = runsInCopy;
  private opened?: ProjectCopy;

  constructor(
    private readonly workspace: Workspace,
    /** Tells every bot that runs in the copy. */
    private readonly tell: (bot: string, text: string) => void,
    /** The folder for a copy that is not to be kept. */
    private readonly throwawayHome?: string,
  ) {}

  /** Runs before each start. */
  prepare(bot: BotConfig): void {
    if (!runsInCopy(bot)) return;
    try {
      this.copy.update(this.roots);
    } catch (error) {
      if (error instanceof ThreadlabError) throw error;
      const variable = this.throwawayHome ? 'TMPDIR' : 'XDG_CACHE_HOME';
      fail(
        'bot_failed',
        `${bot.name} was not started: its files could not be copied (${messageOf(error)}).`,
        `Free some space there, or set ${variable} to a folder that can be written.`,
      );
    }
  }

  /** Gives nothing for a bot that runs in place. */
  copyOf(bot: BotConfig): ProjectCopy | undefined {
    return runsInCopy(bot) ? this.copy : undefined;
  }

  describe(limit: number): { base?: string; written: WrittenFile[]; hasMore: boolean } {
    const copy = this.bots.length > 0 ? this.copy : undefined;
    const written: WrittenFile[] = [];
    for (const file of copy?.written(this.roots) ?? []) if (written.push(file) > limit) break;
    return { base: copy?.base, written: written.slice(0, limit), hasMore: written.length > limit };
  }

  /** The folder that a bot runs in. */
  folderOf(bot: BotConfig): string {
    const folder = resolve(this.workspace.folder, bot.cwd ?? '.');
    return this.copyOf(bot)?.pathOf(folder) ?? folder;
  }

  get bots(): BotConfig[] {
    return this.workspace.config.bots.filter(runsInCopy);
  }

  reset(): void {
    this.copy.reset();
  }

  close(): void {
    this.opened?.close();
  }

  private get roots(): string[] {
    return rootsOf(this.bots, this.workspace.folder);
  }

  private get copy(): ProjectCopy {
    if (!this.opened) removeAbandonedHomes();
    return (this.opened ??= new ProjectCopy({
      home: this.throwawayHome ?? claimHome(this.workspace.folder, 'serve'),
      isKept: !this.throwawayHome,
      tell: (text) => this.bots.forEach(({ name }) => this.tell(name, text)),
    }));
  }
}
