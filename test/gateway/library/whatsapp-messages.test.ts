import assert from 'node:assert/strict';
import * as baileys from '@whiskeysockets/baileys';
import { LIDMappingStore } from '@whiskeysockets/baileys/lib/Signal/lid-mapping.js';
import { toArrival } from '../../../gateway/library/connectors/whatsapp-messages.ts';
import { makeFolder } from '../../support/workspace.ts';

const [NUMBER, LID] = ['15550100001@s.whatsapp.net', '90001@lid'];

describe('a WhatsApp message that gives only one of its sender’s addresses', () => {
  it('has both accounts once Baileys knows the pair, and asks WhatsApp nothing', async () => {
    const { state } = await baileys.useMultiFileAuthState(makeFolder());
    const keys = { ...state.keys, transaction: (work) => work() };
    const logger = { trace() {}, debug() {}, warn: assert.fail };
    const lidMapping = new LIDMappingStore(keys, logger, assert.fail);
    const link = { baileys, socket: { authState: { keys }, signalRepository: { lidMapping } } };
    const accountsOf = async (remoteJid) =>
      (await toArrival(link, { key: { remoteJid, id: 'a' }, message: { conversation: 'hi' } }, 'echo'))
        .accounts;

    assert.deepEqual([await accountsOf(NUMBER), await accountsOf(LID)], [['15550100001'], [LID]]);
    await lidMapping.storeLIDPNMappings([{ lid: LID, pn: NUMBER }]);
    for (const address of [NUMBER, LID]) assert.deepEqual(await accountsOf(address), ['15550100001', LID]);
  });
});
