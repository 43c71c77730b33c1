// The program that the editor's debugger launches in a bot's place. The debugger gives it an environment in
// which every Node process attaches by itself. It hands that to the extension, and keeps the session open.
import { connect } from 'node:net';

const { THREADLAB_ANCHOR_PORT, THREADLAB_ANCHOR_SECRET, NODE_OPTIONS, VSCODE_INSPECTOR_OPTIONS } =
  process.env;

connect(Number(THREADLAB_ANCHOR_PORT), '127.0.0.1')
  .on('error', () => process.exit(1))
  .resume()
  .write(`${THREADLAB_ANCHOR_SECRET}${JSON.stringify({ NODE_OPTIONS, VSCODE_INSPECTOR_OPTIONS })}\n`);
