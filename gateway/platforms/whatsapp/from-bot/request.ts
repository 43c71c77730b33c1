import type { Opening } from '../../../network/flow.ts';
import type { BinaryNode } from '../wire/nodes.ts';

/** A stanza from the bot, read but not yet applied. */
export interface StanzaRequest extends Omit<Opening, 'direction'> {
  /** Gives the stanzas that answer it. */
  run(): BinaryNode[] | void;
  /** What follows the answer. */
  after?(): void;
}
