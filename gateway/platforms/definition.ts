import type { DrillId } from '../config/drill-ids.ts';
import type { Platform } from '../core/model.ts';

/** What a platform can do. Code outside its folder asks for one of these, and never for its name. */
export interface Capabilities {
  /** Whether a bot is told that a user has edited a message. */
  edits: boolean;
  /** How a bot's own messages come back to it, if they do. */
  echo?: 'messages' | 'statuses';
  /** What the other kind of address is called, where a user's phone number can give way to one. */
  secondAddress?: string;
  /** Whether a 429 says how long to wait. */
  retryAfter: boolean;
  /** Whether a send is refused only after the bot's library has reported it as sent. */
  lateRefusals: boolean;
}

/** The likely cause of a finding, and its cure. */
export interface Advice {
  cause: string;
  cure: string;
}

/** All that can be known of a platform without running it. */
export interface PlatformDefinition {
  id: Platform;
  title: string;
  capabilities: Capabilities;
  /** It takes the place of a drill's own, which holds for any platform. */
  advice: Partial<Record<DrillId, Partial<Advice>>>;
}
