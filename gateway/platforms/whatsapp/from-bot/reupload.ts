import { randomBytes } from 'node:crypto';
import { findChat, findMessage } from '../chats.ts';
import { encryptGcm, hkdf } from '../crypto/primitives.ts';
import { notSimulated, refuse } from '../errors.ts';
import type { Link } from '../link.ts';
import { STATUS_JID } from '../wire/addresses.ts';
import { childOf, node, SERVER, type BinaryNode } from '../wire/nodes.ts';
import { proto } from '../wire/protobufs.ts';

// Baileys' `updateMediaMessage` asks a phone to upload a message's file again, with a receipt of this type.
export const REUPLOAD_RECEIPT = 'server-error';

const { ResultType } = proto.MediaRetryNotification;

/** A file keeps its address here, so the phone gives that again. This is the inverse of `decryptMediaRetryData`. */
export function reupload(link: Link, receipt: BinaryNode): BinaryNode[] {
  const { id = '' } = receipt.attrs;
  const { jid, participant } = childOf(receipt, 'rmr')?.attrs ?? {};
  const thread = findChat(link, jid === STATUS_JID ? participant : jid);
  const message = thread && findMessage(link, thread, id);
  if (!message || message.isDeleted) return refuse(404, `The chat has no message ${id}`);
  // The answer is encrypted with the file's key, and a key that the bot chose is not kept.
  if (message.role === 'assistant' && !message.delivery)
    notSimulated('uploading again a file that the bot sent');
  const { mediaKey, directPath } = link.media.describe(message) ?? {};
  if (!mediaKey) return refuse(404, `The message ${id} has no encrypted file`);
  const fields = { stanzaId: id, directPath, result: ResultType.SUCCESS };
  const [key, iv] = [hkdf(mediaKey, 'WhatsApp Media Retry Notification', 32), randomBytes(12)];
  const encrypted = encryptGcm(
    key,
    iv,
    proto.MediaRetryNotification.encode(fields).finish(),
    Buffer.from(id),
  );
  return [answerTo(receipt, node('encrypt', {}, [node('enc_p', {}, encrypted), node('enc_iv', {}, iv)]))];
}

/** Baileys passes over an ack with an error, and would wait for the answer without a limit. */
export const reuploadRefusal = (receipt: BinaryNode, status: number) =>
  answerTo(
    receipt,
    node('error', { code: status === 404 ? ResultType.NOT_FOUND : ResultType.GENERAL_ERROR }),
  );

const answerTo = (receipt: BinaryNode, outcome: BinaryNode) =>
  node('notification', { id: receipt.attrs.id, from: SERVER, type: 'mediaretry' }, [
    node('rmr', childOf(receipt, 'rmr')?.attrs),
    outcome,
  ]);
