import assert from 'node:assert/strict';
import { allowHost } from '../../../gateway/config/edit-network.ts';
import { parseConfig } from '../../../gateway/config/load.ts';
import { entryFor, isAllowed } from '../../../gateway/core/allowed.ts';

const configWith = (settings) =>
  `{ "bots": [{ "name": "shop", "platforms": ["telegram"]${settings} // Mine.\n}] }`;

describe('the "network" setting', () => {
  it('gains a host, and keeps its comments', () => {
    const once = allowHost(configWith(''), 'shop', 'localhost:5432');
    assert.equal(once, configWith(', "network": { "allow": ["localhost:5432"] }'));
    assert.equal(allowHost(once, 'shop', 'localhost:5432'), once);
    assert.equal(
      allowHost(once, 'shop', 'a.invalid'),
      configWith(', "network": { "allow": ["localhost:5432", "a.invalid"] }'),
    );
    assert.equal(allowHost(configWith(', "network": { "allow": [] }'), 'shop', 'localhost:5432'), once);
  });

  it('refuses what is not a host', () => {
    for (const entry of ['https://a.invalid', 'a.invalid/path', 'a.invalid:70000', '*', 'a b'])
      assert.throws(
        () => parseConfig(configWith(`, "network": { "allow": ["${entry}"] }`)),
        /is not a host.*Write a host/,
        entry,
      );
    assert.throws(() => parseConfig(configWith(', "network": true')), /must be "open" or/);
  });

  it('allows what a refusal names, and no more', () => {
    const targets = [
      { host: '::1', port: 80 },
      { host: 'localhost', port: 81 },
      { host: 'A.invalid.', port: 443 },
      { host: 'aa.invalid', port: 5432 },
      { host: 'aa.invalid', port: 5433 },
      { host: '2001:db8::1', port: 443 },
      { host: '/run/Db.sock' },
    ];
    for (const target of targets) {
      const { network } = parseConfig(allowHost(configWith(''), 'shop', entryFor(target))).bots[0];
      assert.deepEqual(
        targets.filter((each) => isAllowed(network.allow, each)),
        [target],
      );
    }
    assert.ok(!isAllowed(['*.a.invalid'], { host: 'aa.invalid', port: 443 }));
  });
});
