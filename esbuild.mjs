import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
// On Windows, the synchronous two fail in some Node releases when a path is not ASCII.
import { cp, rm } from 'node:fs/promises';
import { build } from 'esbuild';
import { compile } from 'json-schema-to-typescript';
import { tsImport } from 'tsx/esm/api';

const routes = await tsImport('./gateway/api/routes.ts', import.meta.url);

/** The routes come from the gateway's own table, whose code a client does without. */
const routesAsValues = {
  name: 'routes-as-values',
  setup: ({ onLoad }) =>
    onLoad({ filter: /gateway[\\/]api[\\/]routes\.ts$/ }, () => ({
      contents: Object.entries(routes)
        .filter(([name]) => /^[A-Z]/.test(name))
        .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`)
        .join('\n'),
    })),
};

/** Only Zod's English is used, and its other languages would be half of it. */
const withoutLocales = {
  name: 'without-locales',
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: 'export {};' })),
};

const shared = {
  plugins: [withoutLocales, routesAsValues],
  bundle: true,
  outdir: 'dist',
  logLevel: 'warning',
  minifyWhitespace: true,
  lineLimit: 200,
  metafile: true,
};
const node = {
  ...shared,
  platform: 'node',
  format: 'cjs',
  target: 'node20.19',
  outExtension: { '.js': '.cjs' },
  alias: {
    // Its "main" is a UMD file that cannot be bundled.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // Its ES module needs import.meta.
    tinyglobby: './node_modules/tinyglobby/dist/index.cjs',
  },
};

// Its chunks are named by their content, so old ones would pile up.
await rm('dist/library', { recursive: true, force: true });
for (const folder of ['dist', '.cache']) mkdirSync(folder, { recursive: true });
const results = await Promise.all([
  build({
    ...node,
    entryPoints: { cli: 'gateway/cli/main.ts', watchdog: 'gateway/bots/watchdog.ts' },
    // Never loaded: see gateway/api/validation.ts.
    external: ['@fastify/ajv-compiler', '@fastify/fast-json-stringify-compiler'],
  }),
  build({ ...node, entryPoints: { lab: 'gateway/runners/scenarios/lab.ts' } }),
  build({ ...node, entryPoints: { host: 'gateway/bots/handlers/host.ts' } }),
  build({
    ...node,
    entryPoints: {
      authority: 'gateway/bots/network/authority.ts',
      namespace: 'gateway/bots/network/namespace-helper.ts',
    },
  }),
  // Loaded only when a bot uses it. The two externals are native add-ons that ws does without.
  build({
    ...node,
    entryPoints: { whatsapp: 'gateway/platforms/whatsapp/server.ts' },
    external: ['bufferutil', 'utf-8-validate'],
  }),
  // Loaded only when a bot calls a model.
  build({ ...node, entryPoints: { model: 'gateway/services/model/wire.ts' } }),
  // Loaded only by `threadlab mcp`.
  build({ ...node, entryPoints: { mcp: 'gateway/cli/shell/mcp-server.ts' } }),
  // Loaded only when a bot's own store is read. pg does without its native binding.
  build({
    ...node,
    entryPoints: { 'store-reader': 'gateway/library/reader/reader.ts' },
    external: ['pg-native'],
  }),
  build({ ...shared, entryPoints: ['gateway/index.ts'], format: 'esm', minifyWhitespace: false }),
  build({
    ...node,
    entryPoints: { extension: 'extension/extension.ts', anchor: 'extension/debug/anchor.ts' },
    external: ['vscode'],
    // Two libraries look for a browser, and the editor logs an error for each look at this global.
    define: { navigator: 'undefined' },
  }),
  // The entries share their chunks, and CommonJS programs load the same files with require().
  build({
    ...node,
    entryPoints: ['core', 'grammy', 'baileys', 'redis', 'postgres'].map(
      (name) => `gateway/library/${name}.ts`,
    ),
    outdir: 'dist/library',
    outExtension: {},
    format: 'esm',
    splitting: true,
    minifyWhitespace: false,
    external: ['grammy', '@whiskeysockets/baileys'],
    // The process is the bot's: nothing here may listen for its signals or patch its fs.
    alias: {
      'signal-exit': './gateway/library/stores/on-exit.cjs',
      'graceful-fs': 'node:fs',
    },
    // For the bundled CommonJS packages, which require Node's own modules.
    banner: {
      js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);",
    },
  }),
  // It runs on whichever Node the bot uses, and shows in the bot's stack traces.
  build({
    ...node,
    entryPoints: { preload: 'gateway/bots/redirect/preload.ts' },
    target: 'node16',
    minifyWhitespace: false,
  }),
  build({ ...shared, entryPoints: { webview: 'webview/main.tsx' }, target: 'es2022', minify: true }),
]);
await rm('dist/python', { recursive: true, force: true });
await cp('gateway/bots/python', 'dist/python', {
  recursive: true,
  filter: (path) => !/(__pycache__|\.ts)$/.test(path),
});
writeFileSync('dist/threadlab.schema.json', execFileSync(process.execPath, ['dist/cli.cjs', 'schema']));
writeFileSync(
  'dist/scenario.schema.json',
  execFileSync(process.execPath, ['dist/cli.cjs', 'schema', '--scenario'], { maxBuffer: Infinity }),
);
await writeStepTypes();
// What went into each bundle, for the test of their licences.
writeFileSync('.cache/metafiles.json', JSON.stringify(results.map(({ metafile }) => metafile)));
writeFileSync('dist/licenses.txt', [...bundledPackages()].toSorted().map(noticeOf).join('\n\n'));

/** The package's types may need no other package, so those of the steps are written out from their schemas. */
async function writeStepTypes() {
  const { stepTypeSchemas } = await tsImport('./gateway/runners/scenarios/json-schema.ts', import.meta.url);
  const options = { bannerComment: '', format: false, ignoreMinAndMaxItems: true };
  const types = Object.entries(stepTypeSchemas()).map(([name, schema]) => compile(schema, name, options));
  writeFileSync('gateway/actions/steps.generated.ts', (await Promise.all(types)).join('\n'));
}

function bundledPackages() {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  return new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim());
  const body = texts.join('\n\n') || `It has no licence file. Its author is ${author?.name ?? author}.`;
  return `===== ${name} ${version} (${license}) =====\n\n${body}\n`;
}
