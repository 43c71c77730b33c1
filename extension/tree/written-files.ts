import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Output } from '../../gateway/api/operations.ts';
import { Emitter } from '../../gateway/core/events.ts';
import type { GatewayLink } from '../gateway-link.ts';

/** No event tells of a bot's write. */
const READ_EVERY_MS = 1500;

type Copy = Output<'getCopy'>;
export type WrittenFile = Copy['written'][number];

/** What the bots have written in their copy. It is read only while its row is open. */
export class WrittenFiles {
  readonly changes = new Emitter<void>();
  copy?: Copy;
  private timer?: NodeJS.Timeout;

  constructor(private readonly link: Pick<GatewayLink, 'client' | 'state'>) {}

  follow(): void {
    this.timer ??= setInterval(() => void this.read(), READ_EVERY_MS).unref();
    void this.read();
  }

  unfollow(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  async read(): Promise<void> {
    if (this.link.state !== 'up') return;
    // The project's own row tells of a gateway that is gone.
    const copy = await this.link.client('getCopy', {}).catch(() => this.copy);
    if (JSON.stringify(copy) === JSON.stringify(this.copy)) return;
    this.copy = copy;
    this.changes.emit();
  }
}

/** Opens whichever side exists, or the two side by side. */
export function commandToShow({ path, copyPath, change }: WrittenFile): vscode.Command {
  const [own, copy] = [vscode.Uri.file(path), vscode.Uri.file(copyPath)];
  return change === 'changed'
    ? {
        command: 'vscode.diff',
        title: 'Compare',
        arguments: [own, copy, `${basename(path)} (yours ↔ the bot’s)`],
      }
    : { command: 'vscode.open', title: 'Open', arguments: [change === 'created' ? copy : own] };
}
