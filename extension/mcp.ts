import * as vscode from 'vscode';
import type { Project } from './project.ts';
import type { Projects } from './projects.ts';
import { findUserNode } from './user-node.ts';

/** Its id under `mcpServerDefinitionProviders` in package.json. */
const PROVIDER = 'threadlab';

/** What VS Code 1.101 added. The extension also runs on 1.100, whose types it is built with. */
interface McpApi {
  McpStdioServerDefinition: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
    version: string,
  ) => object;
  lm: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<void>;
        provideMcpServerDefinitions(): Promise<object[]>;
      },
    ): vscode.Disposable;
  };
}

/** Offers the editor's agents `threadlab mcp`, once for each project. */
export function registerMcpServers(projects: Projects, version: string): vscode.Disposable[] {
  const api = vscode as unknown as McpApi;
  // In 1.100 it is a proposal, which throws when it is called.
  if (vscode.version.startsWith('1.100.') || !api.lm?.registerMcpServerDefinitionProvider) return [];
  const changes = new vscode.EventEmitter<void>();
  for (const news of [projects.additions, projects.removals]) news.subscribe(() => changes.fire());
  async function definitionOf({ name, folder, home }: Project): Promise<object> {
    const label = projects.all.length > 1 ? `Threadlab (${name})` : 'Threadlab';
    // Where the user has no Node, the editor's own acts as one.
    const [node, env] = [(await findUserNode(folder)) ?? process.execPath, { ELECTRON_RUN_AS_NODE: '1' }];
    return new api.McpStdioServerDefinition(label, node, [home.cliPath, 'mcp', folder], env, version);
  }
  return [
    changes,
    vscode.workspace.onDidGrantWorkspaceTrust(() => changes.fire()),
    api.lm.registerMcpServerDefinitionProvider(PROVIDER, {
      onDidChangeMcpServerDefinitions: changes.event,
      provideMcpServerDefinitions: () =>
        Promise.all(vscode.workspace.isTrusted ? projects.all.map(definitionOf) : []),
    }),
  ];
}
