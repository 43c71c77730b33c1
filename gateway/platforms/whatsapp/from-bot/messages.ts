import { LRUCache } from 'lru-cache';
import { isPresent } from '../../../core/membership.ts';
import type { Thread } from '../../../core/model.ts';
import { openChat } from '../chats.ts';
import { notSimulated, orMalformed, refuse } from '../errors.ts';
import { wireSeconds, type Link } from '../link.ts';
import { accountOfJid, addressingOf, jidOf } from '../wire/addresses.ts';
import { bytesOf, childOf, childrenOf, node, type BinaryNode } from '../wire/nodes.ts';
import { unpadded, type proto } from '../wire/protobufs.ts';
import { methodOf, record } from './record.ts';
import type { StanzaRequest } from './request.ts';

const MAX_RETRIES = 2;

/** Takes the bot's messages, as the server and then the phones would. */
export class Recipients {
  private readonly retries = new LRUCache<string, number>({ max: 1000 });

  constructor(private readonly link: Link) {}

  /** It is decrypted at once, so that the sessions keep in step whatever a fault then does to it. */
  read(stanza: BinaryNode): StanzaRequest {
    const content = orMalformed('The ciphertext', () => this.open(stanza));
    const method = content ? methodOf(content) : 'message';
    return {
      method,
      isSend: content !== undefined && method === 'message',
      // The bot is asked to send it again, and that is the one that counts.
      isExempt: !content,
      request: { ...stanza, content },
      run: () => this.receive(stanza, method, content),
    };
  }

  private receive({ attrs }: BinaryNode, method: string, content?: proto.IMessage): BinaryNode[] {
    const { link } = this;
    const { id = refuse(400, 'The message has no id'), to = '' } = attrs;
    if (!accountOfJid(to)) notSimulated(`messages to ${to}`);
    if (accountOfJid(to) === link.ownNumber) notSimulated('messages and requests to the bot’s own phone');

    const thread = openChat(link, to);
    const t = wireSeconds(link);
    const ack = node('ack', { id, class: 'message', from: to, t });
    if (thread.isBlocked) {
      // The sender is never told: the message stays at one tick.
      const reason = 'The user has blocked the bot';
      link.core.ledger.mark({ kind: 'refused', threadId: thread.id, method, reason });
      return [ack];
    }

    const receipts = readersOf(thread).map((participant) => ({ id, from: to, participant, t }));
    // A session that an earlier gateway held is gone. The bot mends it, as it would for a reinstalled phone.
    if (!content) {
      const retry = node('retry', { id, count: this.countRetry(id), v: 1 });
      return [ack, node('receipt', { ...receipts[0], type: 'retry' }, [retry])];
    }
    record(link, thread, id, content);
    const read = [undefined, 'read'].flatMap((type) =>
      receipts.map((receipt) => node('receipt', { ...receipt, type })),
    );
    return [ack, ...read];
  }

  private open(stanza: BinaryNode): proto.IMessage | undefined {
    const { to = '' } = stanza.attrs;
    const copies = this.openCopies(stanza);
    return to.endsWith('@g.us') ? this.openForGroup(stanza, copies) : copies.get(accountOfJid(to));
  }

  /** Every phone opens its copy, the bot's own included, so that no session falls behind. */
  private openCopies(stanza: BinaryNode): Map<string, proto.IMessage> {
    const addressed = childrenOf(childOf(stanza, 'participants'));
    const copies = new Map<string, proto.IMessage>();
    for (const holder of addressed.length > 0 ? addressed : [stanza]) {
      const number = accountOfJid(holder.attrs.jid ?? holder.attrs.to);
      const enc = childOf(holder, 'enc');
      if (!enc?.attrs.type || enc.attrs.type === 'skmsg') continue;
      const plain = this.link.keyring.phone(number).open({ type: enc.attrs.type, bytes: bytesOf(enc) });
      if (plain) copies.set(number, unpadded(plain));
    }
    return copies;
  }

  private openForGroup(stanza: BinaryNode, copies: Map<string, proto.IMessage>): proto.IMessage | undefined {
    const { botSenderKeys } = this.link.keyring;
    const group = accountOfJid(stanza.attrs.to);
    for (const { senderKeyDistributionMessage: given } of copies.values()) {
      if (given?.axolotlSenderKeyDistributionMessage)
        botSenderKeys.learn(group, given.axolotlSenderKeyDistributionMessage);
    }
    const plain = botSenderKeys.open(group, bytesOf(childOf(stanza, 'enc')));
    return plain && unpadded(plain);
  }

  private countRetry(id: string): number {
    const count = (this.retries.get(id) ?? 0) + 1;
    this.retries.set(id, count);
    return count > MAX_RETRIES ? refuse(400, 'No phone could decrypt the message') : count;
  }
}

/** The `participant` of each receipt. A private chat has one receipt, without any. */
function readersOf(thread: Thread): (string | undefined)[] {
  const members = thread.group?.members.filter(isPresent);
  return members?.map(({ account }) => jidOf(account, addressingOf(thread))) ?? [undefined];
}
