import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import { ToExtension } from '../webview/panel-messages.ts';

/** Loads the chat's page into a tab. A hidden tab's page is discarded, and says `ready` again when shown. */
export function loadChatPage(
  view: vscode.WebviewPanel,
  extensionUri: vscode.Uri,
  onMessage: (message: ToExtension) => void,
): void {
  const assets = vscode.Uri.joinPath(extensionUri, 'dist');
  view.iconPath = vscode.Uri.joinPath(extensionUri, 'extension/media/threadlab.svg');
  view.webview.options = { enableScripts: true, localResourceRoots: [assets] };
  view.webview.html = pageFor(view.webview, assets);
  view.webview.onDidReceiveMessage((raw: unknown) => {
    const { data } = ToExtension.safeParse(raw);
    if (data) onMessage(data);
  });
}

function pageFor(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomBytes(16).toString('hex');
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name));
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; img-src blob:; frame-src http://127.0.0.1:*; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Threadlab chat</title>
<link rel="stylesheet" href="${asset('webview.css')}">
</head>
<body><div id="app"></div><script nonce="${nonce}" src="${asset('webview.js')}"></script></body>
</html>`;
}
