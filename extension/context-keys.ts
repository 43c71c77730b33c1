import * as vscode from 'vscode';
import type { Projects } from './projects.ts';

/** For the `when` clauses in package.json. */
export function publishContextKeys(projects: Projects): void {
  const published = new Map<string, unknown>();
  projects.changes.subscribe(() => {
    const states = new Set(projects.all.map(({ link }) => link.state));
    const context = {
      configured: projects.all.length > 0,
      gateway: (['up', 'starting'] as const).find((state) => states.has(state)) ?? 'down',
      isDemoOpen: projects.find(projects.demoFolder) !== undefined,
    };
    for (const [key, value] of Object.entries(context)) {
      if (published.get(key) !== value)
        void vscode.commands.executeCommand('setContext', `threadlab.${key}`, value);
      published.set(key, value);
    }
  });
}
