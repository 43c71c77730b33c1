import type { Deliveries } from './deliveries.ts';
import { refuse } from './errors.ts';
import type { Ledger } from './ledger.ts';
import type { Message } from './message.ts';
import type { Thread } from './model.ts';
import type { Draft } from './threads.ts';
import { newQueryId, type Speakers } from './speakers.ts';

const KEPT_QUERIES = 1000;

export interface InlineResult {
  id: string;
  title: string;
  description?: string;
  /** What the user sends by choosing it. */
  draft: Omit<Draft, 'author'>;
}

interface Query {
  threadId: string;
  user: string;
  query: string;
  results?: InlineResult[];
}

/** Asking a bot for something to send, as "@bot query" does. Results live in memory, as in an open menu. */
export class InlineQueries {
  private readonly open = new Map<string, Query>();

  constructor(
    private readonly ledger: Ledger,
    private readonly deliveries: Deliveries,
    private readonly speakers: Speakers,
  ) {
    ledger.events.subscribe(({ type }) => type === 'erased' && this.open.clear());
  }

  ask(thread: Thread, user: string, query: string): string {
    this.speakers.requireMayWrite(thread, user, 'send_messages');
    const id = newQueryId();
    const changes = this.deliveries.enqueue(thread, [{ kind: 'inline-query', user, id, query }]);
    if (changes.length === 0) {
      refuse(`${thread.bot} takes no inline queries.`, 'Check its "inlineMode" and its allowed_updates.');
    }
    this.open.set(id, { threadId: thread.id, user, query });
    if (this.open.size > KEPT_QUERIES) this.open.delete(this.open.keys().next().value as string);
    this.ledger.commitAll(changes);
    return id;
  }

  /** Says whether anyone was still waiting for it. */
  answer(queryId: string, results: InlineResult[]): boolean {
    const query = this.open.get(queryId);
    if (!query || query.results) return false;
    query.results = results;
    const shown = results.map(({ id, title, description }) => ({ id, title, description }));
    this.ledger.events.emit({ type: 'inline-results', threadId: query.threadId, queryId, results: shown });
    return true;
  }

  choose(thread: Thread, queryId: string, resultId: string): Message {
    const open = this.open.get(queryId);
    const result = open?.threadId === thread.id ? open.results?.find(({ id }) => id === resultId) : undefined;
    if (!open || !result) refuse('The query has no such result.', 'Ask again, and choose from its results.');
    const { user, query } = open;
    const message = this.speakers.say(thread, user, { ...result.draft, isViaBot: true });
    this.ledger.commitAll(
      this.deliveries.enqueue(
        thread,
        [{ kind: 'inline-choice', messageId: message.id, user, resultId, query }],
        message,
      ),
    );
    return message;
  }
}
