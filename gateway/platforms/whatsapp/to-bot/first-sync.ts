import { deflateSync } from 'node:zlib';
import { sha256 } from '../crypto/primitives.ts';
import { wireSeconds, type Link } from '../link.ts';
import { idFrom, jidOf } from '../wire/addresses.ts';
import { proto } from '../wire/protobufs.ts';
import type { Stanza } from './stanzas.ts';

const { Type: Protocol } = proto.Message.ProtocolMessage;

/**
 * What the account's phone sends to a new device. Without the history, Baileys holds its messages back for 20 s.
 * Without the key, `updateProfileName` and `chatModify` throw.
 */
export function firstSync(link: Link): Stanza[] {
  const syncType = proto.HistorySync.HistorySyncType.INITIAL_BOOTSTRAP;
  const historySyncNotification = {
    syncType: proto.Message.HistorySyncType.INITIAL_BOOTSTRAP,
    initialHistBootstrapInlinePayload: deflateSync(proto.HistorySync.encode({ syncType }).finish()),
  };
  const keyData = sha256(`${link.ownNumber}/app-state`);
  const keys = [{ keyId: { keyId: keyData.subarray(0, 6) }, keyData: { keyData } }];
  const from = jidOf(link.ownNumber, 'lid');
  return [
    { type: Protocol.APP_STATE_SYNC_KEY_SHARE, appStateSyncKeyShare: { keys } },
    { type: Protocol.HISTORY_SYNC_NOTIFICATION, historySyncNotification },
  ].map((protocolMessage) => ({
    attributes: {
      id: idFrom(crypto.randomUUID()),
      t: wireSeconds(link),
      from,
      type: 'text',
      category: 'peer',
    },
    sender: link.ownNumber,
    content: { protocolMessage },
  }));
}
