import type { Delivery } from '../../../core/user-events.ts';
import type { Telegram } from '../call.ts';
import { wireUser } from '../wire/parties.ts';

/** Updates with one key are posted in order, so one that fails holds up the rest of them. */
export function queueKeyOf(telegram: Telegram, { threadId, event }: Delivery): string {
  const thread = telegram.core.threads.get(threadId);
  const ofUser = (user: string) => `${event.kind}/${wireUser(telegram, thread, user).id}`;
  switch (event.kind) {
    case 'message':
    case 'edit':
    case 'deletion':
      return `message/${thread.account}`;
    case 'vote':
    case 'tally':
      return `poll/${event.messageId}`;
    case 'reaction':
      return `reaction/${thread.account}`;
    case 'membership':
      return event.user === undefined ? `own-membership/${thread.account}` : ofUser(event.user);
    case 'join-request':
      return `membership/${wireUser(telegram, thread, event.user).id}`;
    case 'status':
      return event.kind;
    case 'connection':
    case 'boost':
    case 'unboost':
    case 'draft-stop':
    case 'press':
    case 'shipping-query':
    case 'checkout-query':
    case 'media-purchase':
    case 'subscription':
    case 'inline-query':
    case 'inline-choice':
      return ofUser(event.user);
  }
}
