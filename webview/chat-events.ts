import type { StreamEvent } from '../gateway/api/client.ts';
import { concerns } from '../gateway/core/markers.ts';
import type { Message } from '../gateway/core/message.ts';
import { isInTopic, type ChatState } from './chat-state.ts';
import { MAX_SHOWN, withMarker, withMessage } from './message-window.ts';

/** What an event changes, where that needs neither a request nor a timer. */
export function changesFrom(event: StreamEvent, state: ChatState): Partial<ChatState> | undefined {
  const { thread, threadId, recent, shown, quoted, isAway, bot, presses, inline } = state;
  switch (event.type) {
    case 'disconnected':
      return { gatewayProblem: event.problem };
    case 'faults':
      return { faults: event.faults };
    case 'rules':
      return { rules: event.rules };
    case 'rewind':
      return { rewind: event.rewind };
    case 'bot':
      return bot && event.bot === bot.name
        ? { bot: { ...bot, state: event.state, problem: event.problem } }
        : undefined;
    case 'message': {
      const { message } = event;
      if (message.threadId !== threadId || message.id <= (recent.at(-1)?.id ?? 0)) return undefined;
      return {
        recent: [...recent.slice(1 - MAX_SHOWN), message],
        shown: withMessage(shown, message, isAway, isInTopic(state)),
        ...(message.role === 'assistant' && { activity: undefined, botDraft: undefined }),
      };
    }
    case 'message-changed': {
      if (event.message.threadId !== threadId) return undefined;
      const update = (messages: Message[]) =>
        messages.map((old) => (old.id === event.message.id ? event.message : old));
      return {
        recent: update(recent),
        quoted: update(quoted),
        shown: { ...shown, messages: update(shown.messages) },
      };
    }
    case 'marker':
      return thread && concerns(event.marker, thread)
        ? { shown: withMarker(shown, event.marker) }
        : undefined;
    case 'thread-changed':
      return thread && event.thread.id === threadId ? { thread: event.thread } : undefined;
    case 'toast':
      if (!presses.some(({ id }) => id === event.pressId)) return undefined;
      return {
        presses: presses.filter(({ id }) => id !== event.pressId),
        ...((event.text || event.url) && { toast: event }),
      };
    case 'payment':
      return state.paying?.payment?.id === event.payment.id
        ? { paying: { ...state.paying, payment: event.payment } }
        : undefined;
    case 'app-closed':
      return state.launch?.id === event.launchId ? { launch: undefined } : undefined;
    case 'draft':
      return event.threadId === threadId ? { botDraftId: event.draftId } : undefined;
    case 'inline-results':
      return inline?.id === event.queryId ? { inline: { ...inline, results: event.results } } : undefined;
    default:
      return undefined;
  }
}
