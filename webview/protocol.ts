import type { StreamEvent } from '../gateway/api/client.ts';
import type { Recording } from '../gateway/api/runners.ts';
import type { Problem } from '../gateway/core/errors.ts';
import type { ChatTarget } from './chat-target.ts';
import type { ToExtension } from './panel-messages.ts';

export type { Recording, ToExtension };

/** What only the editor can do for a chat. */
export type EditorAction = Extract<ToExtension, { type: 'action' }>['action'];

/** Text on its way to the gateway. */
export interface Outgoing {
  text: string;
  /** Set once its request is made. If it is stored, it comes after the message with this id. */
  sentAfterId?: number;
}

/** What the user was about to send. It outlives the page. */
export interface Draft {
  text?: string;
  outgoing?: Outgoing[];
  speaker?: string;
  topicId?: number;
  reply?: { threadId: string; messageId?: number };
}

/** Kept by the editor while the panel is hidden, and handed to the extension after a reload of the window. */
export interface PanelState {
  target?: ChatTarget;
  /** The workspace folder whose gateway the chat belongs to. */
  folder?: string;
  threadId?: string;
  unsent?: Draft;
  recording?: Recording;
}

export type ToPanel =
  | { type: 'open'; target: ChatTarget; folder?: string; threadId?: string; isFresh?: boolean }
  /** After `open`: scrolls to a message, however old, and changes the thread if need be. */
  | { type: 'reveal'; threadId: string; messageId: number }
  /** In place of `open`. */
  | { type: 'recording'; recording: Recording }
  | { type: 'focus' }
  | { type: 'event'; event: StreamEvent }
  | { type: 'answer'; id: number; output?: unknown; problem?: Problem };
