import type { Opening } from '../../../network/flow.ts';
import { refuse } from '../errors.ts';
import { wireSeconds, type Link } from '../link.ts';
import { node, type BinaryNode } from '../wire/nodes.ts';

/** A stanza from the bot, read but not yet applied. */
export interface StanzaRequest extends Omit<Opening, 'direction'> {
  /** Gives the stanzas that answer it. */
  run(): BinaryNode[] | void;
  /** What follows the answer. */
  after?(): void;
}

/** The server's word that it has taken a message. */
export function ackOf(link: Link, { attrs }: BinaryNode): BinaryNode {
  const { id = refuse(400, 'The message has no id'), to } = attrs;
  return node('ack', { id, class: 'message', from: to, t: wireSeconds(link) });
}
