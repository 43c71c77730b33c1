import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { proposeConfig, renderConfig } from '../../../gateway/config/propose.ts';
import { KeyPair } from '../../../gateway/platforms/whatsapp/crypto/keys.ts';
import { makeBaileysWorkspace, startPuppet } from '../../support/baileys.ts';
import { fixture, makeFolder, ROOT } from '../../support/workspace.ts';

const PAIRING_PHONE = '15550100077';

async function assertPairedByCode(folder) {
  const bot = await startPuppet(folder);
  await bot.chat();
  const state = await bot.run(({ socket, baileys }) => ({
    id: socket.user.id,
    registered: socket.authState.creds.registered,
    root: baileys.WA_CERT_DETAILS.PUBLIC_KEY.toString('hex'),
  }));
  const root = KeyPair.named('root').publicKey.toString('hex');
  assert.deepEqual(state, { id: `${PAIRING_PHONE}:1@s.whatsapp.net`, registered: true, root });
  assert.equal(bot.all('code').length, 1);
}

describe('Baileys set-ups', () => {
  it('pairs a CommonJS bot on the package "baileys", which asks for a code on seeing the QR', async () => {
    const source = fixture('baileys-puppet.mjs')
      .replace('@whiskeysockets/baileys', 'baileys')
      .replace(/^(import { \w+) as /gm, '$1: ')
      .replace(/^import (?:\* as )?(.+) from (.+);$/gm, 'const $1 = require($2);');
    const folder = makeBaileysWorkspace(
      { command: 'node src/bot.cjs', env: { PAIRING_PHONE } },
      { 'src/bot.cjs': source },
    );
    mkdirSync(join(folder, 'src/node_modules'));
    symlinkSync(
      join(ROOT, 'node_modules/@whiskeysockets/baileys'),
      join(folder, 'src/node_modules/baileys'),
      'junction',
    );
    await assertPairedByCode(folder);
  });

  it('pairs a bot under tsx, which asks for a code after a pause', async () => {
    const bot = { command: 'tsx bot.mts', env: { PAIRING_PHONE, PAIRING_DELAY: 700 } };
    await assertPairedByCode(makeBaileysWorkspace(bot, { 'bot.mts': fixture('baileys-puppet.mjs') }));
  });

  it('proposes whatsapp for either package name', async () => {
    for (const name of ['baileys', '@whiskeysockets/baileys']) {
      const manifest = { scripts: { start: 'node bot.js' }, dependencies: { [name]: '7' } };
      const proposal = await proposeConfig(makeFolder({ 'package.json': manifest }));
      assert.equal(proposal.library, name);
      assert.match(renderConfig(proposal), /"platforms": \["whatsapp"\]/);
    }
  });
});
