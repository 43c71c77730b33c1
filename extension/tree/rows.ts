import { LRUCache } from 'lru-cache';
import * as vscode from 'vscode';
import { dotted } from '../../webview/plain-text.ts';

interface Click {
  name: string;
  command: vscode.Command;
  registration: vscode.Disposable;
}

let clickCount = 0;

/** Makes the rows of a tree view ready for the editor. */
export class Rows {
  /** By the id of their row. */
  private readonly clicks: LRUCache<string, Click>;

  /** `max` must be well above the number of rows that the view can hold at once. */
  constructor(max: number) {
    this.clicks = new LRUCache({ max, dispose: ({ registration }) => registration.dispose() });
  }

  prepare(item: vscode.TreeItem): vscode.TreeItem {
    const { id = '', label, description, tooltip, command } = item;
    return {
      ...item,
      // Without this, a screen reader gets the tooltip alone.
      accessibilityInformation: { label: dotted(...(new Set([label, description, tooltip]) as Set<string>)) },
      command: command?.command.startsWith('threadlab.') ? this.commandOf(id, command) : command,
    };
  }

  dispose(): void {
    this.clicks.clear();
  }

  /**
   * The editor drops a command's arguments when it begins to redraw the row, and a click just then fails with "Actual
   * command not found". So each row has a command of its own, which needs none.
   */
  private commandOf(id: string, command: vscode.Command): vscode.Command {
    const click = this.clicks.get(id) ?? this.register(command);
    this.clicks.set(id, Object.assign(click, { command }));
    return { command: click.name, title: command.title };
  }

  private register(command: vscode.Command): Click {
    const name = `_threadlab.click.${++clickCount}`;
    const run = () =>
      vscode.commands.executeCommand(click.command.command, ...(click.command.arguments ?? []));
    const click: Click = { name, command, registration: vscode.commands.registerCommand(name, run) };
    return click;
  }
}
