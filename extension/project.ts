import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Client } from '../gateway/api/client.ts';
import type { Overview } from '../gateway/api/overview.ts';
import { CONFIG_FILE } from '../gateway/config/file.ts';
import { StoreReadings } from './bot-store/readings.ts';
import { GatewayLink } from './gateway-link.ts';
import type { GatewayHome } from './gateway-process.ts';
import { ThreadCounts } from '../webview/thread-counts.ts';
import { WrittenFiles } from './tree/written-files.ts';

/** A folder with a config. Each has a gateway of its own. */
export class Project {
  readonly folder: string;
  readonly link: GatewayLink;
  readonly client: Client;
  readonly overview: Overview;
  readonly counts: ThreadCounts;
  readonly stores: StoreReadings;
  readonly written: WrittenFiles;

  constructor(
    readonly name: string,
    readonly home: GatewayHome,
    memory: vscode.Memento,
  ) {
    this.folder = home.folder;
    this.link = new GatewayLink(home);
    this.client = this.link.client;
    this.overview = this.link.overview;
    this.stores = new StoreReadings(this.link);
    this.written = new WrittenFiles(this.link);
    this.counts = new ThreadCounts(this.link, memory, `seen ${this.folder}`);
  }

  uriOf(path: string): vscode.Uri {
    return vscode.Uri.file(join(this.folder, path));
  }

  async openConfig(line = 1): Promise<void> {
    const selection = new vscode.Range(line - 1, 0, line - 1, 0);
    await vscode.window.showTextDocument(this.uriOf(CONFIG_FILE), { selection, preview: false });
  }
}
