// A bundle of its own, which only `threadlab mcp` loads. It knows the protocol, and nothing of the tools.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type Tool as ToolInfo,
} from '@modelcontextprotocol/sdk/types.js';

export interface ToolCall {
  /** Aborts when the client cancels the call. */
  signal: AbortSignal;
  onProgress(message: string): void;
}

export interface Tool extends Pick<ToolInfo, 'name' | 'description' | 'inputSchema' | 'annotations'> {
  call(input: Record<string, unknown>, call: ToolCall): Promise<{ text: string; isError: boolean }>;
}

/** Serves the tools on stdin and stdout. Gives what stops that, and aborts the calls that are under way. */
export async function serveTools(
  { instructions, ...info }: { name: string; version: string; instructions: string },
  tools: Tool[],
): Promise<() => Promise<void>> {
  // The tools come with JSON schemas and check their own input, which is what the lower of the SDK's two servers is for.
  const server = new Server(info, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, inputSchema, annotations }) => ({
      name,
      description,
      inputSchema,
      annotations,
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const { name, arguments: input = {}, _meta: meta } = params;
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool "${name}".`);
    let progress = 0;
    function onProgress(message: string): void {
      if (meta?.progressToken === undefined) return;
      const notice = { progressToken: meta.progressToken, progress: ++progress, message };
      // A client that has gone needs no progress.
      sendNotification({ method: 'notifications/progress', params: notice }).catch(() => {});
    }
    const { text, isError } = await tool.call(input, { signal, onProgress });
    return { content: [{ type: 'text', text }], isError };
  });
  await server.connect(new StdioServerTransport());
  return () => server.close();
}
