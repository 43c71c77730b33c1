import { findChat } from './chats.ts';
import { notSimulated } from './errors.ts';
import { Recipients } from './from-bot/messages.ts';
import type { StanzaRequest } from './from-bot/request.ts';
import { reupload, REUPLOAD_RECEIPT } from './from-bot/reupload.ts';
import { declineCall, markRead, showTyping } from './from-bot/signals.ts';
import { wireSeconds, type Link } from './link.ts';
import { LINKED_DEVICE_ID } from './pairing.ts';
import { answerQuery } from './queries/index.ts';
import { Feed } from './to-bot/feed.ts';
import { jidOf } from './wire/addresses.ts';
import { childOf, childrenOf, node, resultOf, type BinaryNode } from './wire/nodes.ts';

/** A paired device's time online: sends each of its stanzas to the code that handles it. */
export class OnlineDevice {
  readonly feed: Feed;
  private readonly recipients: Recipients;

  constructor(
    private readonly link: Link,
    /** The device has asked for its messages. */
    private readonly onActive: () => void,
  ) {
    this.feed = new Feed(link);
    this.recipients = new Recipients(link);
  }

  start(): void {
    const { link } = this;
    link.send(node('success', { t: wireSeconds(link), lid: jidOf(link.ownNumber, 'lid', LINKED_DEVICE_ID) }));
  }

  /** What the stanza asks for. One that only answers the server is dealt with here, and gives nothing. */
  read(stanza: BinaryNode): StanzaRequest | void {
    const { link } = this;
    const about = { threadId: findChat(link, stanza.attrs.to)?.id, request: stanza };
    switch (stanza.tag) {
      case 'iq':
        return stanza.attrs.type === 'result' ? undefined : { ...about, ...this.readQuery(stanza) };
      case 'message':
        return { ...about, ...this.recipients.read(stanza) };
      case 'receipt': {
        const request = this.readReceipt(stanza);
        return request && { ...about, ...request };
      }
      case 'ack':
        return this.onAck(stanza);
      case 'chatstate':
        return { ...about, method: 'chatstate', run: () => showTyping(link, stanza) };
      case 'presence':
        // It expects no answer.
        return { ...about, method: 'presence', run() {} };
      case 'call':
        return {
          ...about,
          method: childrenOf(stanza)[0]?.tag ?? 'call',
          run: () => declineCall(link, stanza),
        };
      case 'ib':
        return undefined;
      default:
        return { ...about, method: stanza.tag, run: () => notSimulated(`the stanza "${stanza.tag}"`) };
    }
  }

  private readQuery(query: BinaryNode): StanzaRequest {
    const { xmlns = '' } = query.attrs;
    return {
      method: `iq:${xmlns}`,
      isRoutine: xmlns === 'w:p',
      run: () => {
        const result = resultOf(query, answerQuery(this.link, query));
        if (childOf(result, 'error')) result.attrs.type = 'error';
        return [result];
      },
      after: xmlns === 'passive' ? this.onActive : undefined,
    };
  }

  private readReceipt(receipt: BinaryNode): StanzaRequest | void {
    const { link, feed } = this;
    const { id, type } = receipt.attrs;
    switch (type) {
      case 'retry':
        return feed.onRetry(id);
      case 'read':
      case 'played':
        return { method: 'read', run: () => markRead(link, receipt) };
      case REUPLOAD_RECEIPT:
        return { method: 'receipt', run: () => reupload(link, receipt) };
      default:
        return feed.onReceived(id);
    }
  }

  private onAck({ attrs }: BinaryNode): void {
    if (attrs.class === 'receipt') return;
    if (attrs.error) this.feed.onRefused(attrs.id);
    else this.feed.onReceived(attrs.id);
  }
}
