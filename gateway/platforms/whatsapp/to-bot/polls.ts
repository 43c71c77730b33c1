import { randomBytes } from 'node:crypto';
import type { Poll } from '../../../core/content.ts';
import type { Message } from '../../../core/message.ts';
import { hkdf, encryptGcm, sha256 } from '../crypto/primitives.ts';
import { proto } from '../wire/protobufs.ts';

/** The key to a poll's votes. A bot picks its own, and a user's follows from the message. */
export const secretOf = ({ native, platformId }: Message) =>
  typeof native?.secret === 'string' ? Buffer.from(native.secret, 'base64') : sha256(`${platformId}/secret`);

export function wirePoll(
  { question, options, allowsMultiple }: Poll,
  contextInfo?: proto.IContextInfo,
): proto.IMessage {
  const poll = { name: question, options: options.map(({ text }) => ({ optionName: text })), contextInfo };
  return allowsMultiple
    ? { pollCreationMessage: { ...poll, selectableOptionsCount: 0 } }
    : { pollCreationMessageV3: { ...poll, selectableOptionsCount: 1 } };
}

/** The inverse of Baileys' `decryptPollVote`. Both addresses are part of the key. */
export function wireVote(
  message: Message,
  chosen: number[],
  { creator, voter }: { creator: string; voter: string },
): proto.Message.IPollEncValue {
  const selectedOptions = chosen.map((index) => sha256(message.poll?.options[index]?.text ?? ''));
  const plain = proto.Message.PollVoteMessage.encode({ selectedOptions }).finish();
  const key = hkdf(secretOf(message), `${message.platformId}${creator}${voter}Poll Vote`, 32);
  const encIv = randomBytes(12);
  return { encIv, encPayload: encryptGcm(key, encIv, plain, Buffer.from(`${message.platformId}\0${voter}`)) };
}
