import { LRUCache } from 'lru-cache';
import { isAdmin, isPresent } from '../../../core/membership.ts';
import type { Thread } from '../../../core/model.ts';
import { openChat } from '../chats.ts';
import { notSimulated, orMalformed, refuse } from '../errors.ts';
import { wireSeconds, type Link } from '../link.ts';
import { accountOfJid, addressingOf, jidOf, SELF, STATUS_JID } from '../wire/addresses.ts';
import { menuOf } from '../wire/buttons.ts';
import { bytesOf, childOf, childrenOf, node, type BinaryNode } from '../wire/nodes.ts';
import { unpadded, type proto } from '../wire/protobufs.ts';
import { postStatus, readPost } from './posts.ts';
import { unwrap } from './drafts.ts';
import { methodOf, record } from './record.ts';
import { ackOf, type StanzaRequest } from './request.ts';

const MAX_RETRIES = 2;
const NO_BIZ_NODE =
  'WhatsApp is reported to hide buttons that are sent without a <biz> node in "additionalNodes".';

/** Takes the bot's messages, as the server and then the phones would. */
export class Recipients {
  private readonly retries = new LRUCache<string, number>({ max: 1000 });

  constructor(private readonly link: Link) {}

  /** It is decrypted at once, so that the sessions keep in step whatever a fault then does to it. */
  read(stanza: BinaryNode): StanzaRequest {
    if (stanza.attrs.to?.endsWith('@newsletter')) return readPost(this.link, stanza);
    const content = orMalformed('The ciphertext', () => this.decrypt(stanza));
    const method = content ? methodOf(content) : 'message';
    return {
      method,
      isSend: content !== undefined && method === 'message',
      // The bot is asked to send it again, and that is the one that counts.
      isExempt: !content,
      request: { ...stanza, content },
      run: () => [ackOf(this.link, stanza), ...this.receive(stanza, method, content)],
    };
  }

  /** Gives the receipts. */
  private receive(stanza: BinaryNode, method: string, content?: proto.IMessage): BinaryNode[] {
    const { link } = this;
    const { id = '', to = '', category } = stanza.attrs;
    if (category === 'peer') notSimulated('requests to the bot’s own phone, such as for history');
    if (to === STATUS_JID) return postStatus(link, stanza, content);
    if (!accountOfJid(to)) notSimulated(`messages to ${to}`);

    const thread = openChat(link, to);
    if (thread.isBlocked) {
      // The sender is never told: the message stays at one tick.
      const reason = 'The user has blocked the bot';
      link.core.ledger.mark(link.network.markerFor(thread.id, method, reason));
      return [];
    }
    if (method === 'message' && thread.group && thread.settings?.onlyAdminsSend && !isAdmin(thread.group.bot))
      refuse(403, 'Only administrators may send messages in this group');

    const t = wireSeconds(link);
    const isOwnChat = accountOfJid(to) === link.ownNumber;
    const receipts = readersOf(thread).map((participant) => ({ id, from: to, participant, t }));
    // A session that an earlier gateway held is gone. The bot mends it, as it would for a reinstalled phone.
    if (!content) {
      if (receipts.length === 0)
        return refuse(400, 'The group has no other member who could decrypt the message');
      const retry = node('retry', { id, count: this.countRetry(id), v: 1 });
      // The bot may have written to its own device's address, but it is the phone that asks.
      const own = isOwnChat && { from: to.replace(/:\d+@/, '@'), recipient: to };
      return [node('receipt', { ...receipts[0], ...own, type: 'retry' }, [retry])];
    }
    const mayBeHidden = menuOf(unwrap(content)) && !childOf(stanza, 'biz');
    record(link, thread, id, content, mayBeHidden ? { caveat: NO_BIZ_NODE } : undefined);
    if (isOwnChat) return [];
    return [undefined, 'read'].flatMap((type) =>
      receipts.map((receipt) => node('receipt', { ...receipt, type })),
    );
  }

  private decrypt(stanza: BinaryNode): proto.IMessage | undefined {
    const { to = '' } = stanza.attrs;
    const copies = this.decryptCopies(stanza);
    return to.endsWith('@g.us') || to === STATUS_JID
      ? this.decryptForGroup(stanza, copies)
      : copies.get(accountOfJid(to));
  }

  /** Every phone decrypts its copy, the bot's own included, so that no session falls behind. */
  private decryptCopies(stanza: BinaryNode): Map<string, proto.IMessage> {
    const addressed = childrenOf(childOf(stanza, 'participants'));
    const copies = new Map<string, proto.IMessage>();
    for (const holder of addressed.length > 0 ? addressed : [stanza]) {
      const number = accountOfJid(holder.attrs.jid ?? holder.attrs.to);
      const enc = childOf(holder, 'enc');
      if (!enc?.attrs.type || enc.attrs.type === 'skmsg') continue;
      const plain = this.link.keyring.phone(number).decrypt({ type: enc.attrs.type, bytes: bytesOf(enc) });
      if (plain) copies.set(number, unpadded(plain));
    }
    return copies;
  }

  private decryptForGroup(
    stanza: BinaryNode,
    copies: Map<string, proto.IMessage>,
  ): proto.IMessage | undefined {
    const { botSenderKeys } = this.link.keyring;
    const { to: group = '' } = stanza.attrs;
    for (const { senderKeyDistributionMessage: given } of copies.values()) {
      if (given?.axolotlSenderKeyDistributionMessage)
        botSenderKeys.learn(group, given.axolotlSenderKeyDistributionMessage);
    }
    const plain = botSenderKeys.decrypt(group, bytesOf(childOf(stanza, 'enc')));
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
  const members = thread.group?.members.filter((member) => isPresent(member) && member.user !== SELF);
  return members?.map(({ account }) => jidOf(account, addressingOf(thread))) ?? [undefined];
}
