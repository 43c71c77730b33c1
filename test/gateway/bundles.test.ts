import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/workspace.ts';

describe('the bundles', () => {
  const bundles = () => JSON.parse(readFileSync(join(ROOT, '.cache/metafiles.json'), 'utf8'));
  const packagesIn = ({ inputs }) =>
    new Set(Object.keys(inputs).flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));

  it('hold no code under the GPL or the AGPL, and no native module', () => {
    const folders = bundles().flatMap((bundle) => [...packagesIn(bundle)]);
    assert.ok(folders.includes('node_modules/@whiskeysockets/baileys'));
    const forbidden = folders.filter((folder) => {
      const { name, license, gypfile } = JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));
      // The bridge declares MIT, but its WebAssembly is built from a port of libsignal.
      return (
        /GPL/i.test(JSON.stringify(license ?? '')) || gypfile || /libsignal|whatsapp-rust-bridge/.test(name)
      );
    });
    assert.deepEqual(forbidden, []);
  });

  it('ship a notice for each package, under a licence that the notices page names', () => {
    const [page, notices] = ['THIRD-PARTY-NOTICES.md', 'dist/licenses.txt'].map((name) =>
      readFileSync(join(ROOT, name), 'utf8'),
    );
    for (const folder of bundles().flatMap((bundle) => [...packagesIn(bundle)])) {
      const { name, version, license } = JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));
      assert.ok(page.includes(`| ${license} |`), `${name} is under ${license}`);
      assert.ok(notices.includes(`===== ${name} ${version} `), name);
    }
    assert.match(notices, /===== fastify .*\s+MIT License\s+Copyright/);
  });

  it('keep the preload free of the registry, and both it and the chat free of Zod', () => {
    const holding = (file) => bundles().find(({ outputs }) => file in outputs);
    const preload = holding('dist/preload.cjs');
    assert.ok(!('gateway/platforms/registry.ts' in preload.inputs));
    assert.ok(!packagesIn(holding('dist/webview.js')).has('node_modules/zod'));
    assert.deepEqual([...packagesIn(preload)].toSorted(), ['node_modules/birpc', 'node_modules/tinyqueue']);
  });

  it('keep Baileys in the one that is loaded on demand', () => {
    const holders = bundles().filter((bundle) =>
      packagesIn(bundle).has('node_modules/@whiskeysockets/baileys'),
    );
    assert.deepEqual(
      holders.flatMap(({ outputs }) => Object.keys(outputs)),
      ['dist/whatsapp.cjs'],
    );
  });
});
