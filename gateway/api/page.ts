import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FastifyInstance } from 'fastify';
import { requireLocal } from './access.ts';

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; " +
  "frame-src http://127.0.0.1:*; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Threadlab</title>
<link rel="icon" href="favicon.svg">
<link rel="stylesheet" href="webview.css">
<body class="browser"><div id="app"></div><p id="unloaded">Threadlab has not loaded. Reload this page.</p><script src="webview.js"></script></body>
</html>`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-3 -3 22 22">
<rect x="-3" y="-3" width="22" height="22" rx="6" fill="#2457c5"/>
<path d="M2 3h12v8H7l-3 3v-3H2ZM5 6h6M5 8.5h3" fill="none" stroke="#fff" stroke-width="1.4" stroke-linejoin="round"/>
</svg>`;

/** The workbench for a plain browser. It holds no data: the token arrives in the address's fragment. */
export async function pagePlugin(
  app: FastifyInstance,
  { assetFolder }: { assetFolder: string },
): Promise<void> {
  app.addHook('onRequest', async (request, reply) => {
    requireLocal(request.headers);
    reply.headers({
      'content-security-policy': POLICY,
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-cache',
    });
  });
  app.get('/', async (_, reply) => reply.type('text/html; charset=utf-8').send(PAGE));
  app.get('/favicon.svg', async (_, reply) => reply.type('image/svg+xml').send(ICON));
  for (const [file, type] of [
    ['webview.js', 'text/javascript'],
    ['webview.css', 'text/css'],
  ] as const) {
    app.get(`/${file}`, async (_, reply) =>
      reply.type(`${type}; charset=utf-8`).send(await readFile(join(assetFolder, file))),
    );
  }
}
