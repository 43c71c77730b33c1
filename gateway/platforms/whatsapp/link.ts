import type { Workspace } from '../../config/workspace.ts';
import type { Core } from '../../core/core.ts';
import type { Inbox } from '../../core/model.ts';
import type { Network } from '../../network/network.ts';
import type { Keyring } from './crypto/keyring.ts';
import type { MediaHost } from './media-host.ts';
import type { BinaryNode } from './wire/nodes.ts';

/** One logged-in socket, as the code that serves it sees it. */
export interface Link {
  core: Core;
  workspace: Workspace;
  inbox: Inbox;
  /** The number of the bot's own account. */
  ownNumber: string;
  keyring: Keyring;
  media: MediaHost;
  network: Network;
  send(stanza: BinaryNode): void;
  /** Ends the socket without a word, as a network does. */
  cut(): void;
  /** Adds a line to the bot's output. */
  tell(line: string): void;
  onCrash(error: unknown): void;
}

/** A time as stanzas carry it. By default, now. */
export const wireSeconds = (
  { core: { clock }, inbox }: Pick<Link, 'core' | 'inbox'>,
  timestamp = clock.now(),
) => clock.toWireSeconds(timestamp, inbox.bot);
