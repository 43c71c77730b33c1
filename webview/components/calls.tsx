import { useEffect, useState } from 'preact/hooks';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import type { Call } from '../../gateway/network/traffic/schema.ts';
import type { ChatModel } from '../chat-model.ts';
import type { ChatState } from '../chat-state.ts';
import { MAX_PAGE_SIZE } from '../message-window.ts';
import { ProblemBanner } from './banners.tsx';
import { closeDialog, Dialog } from './dialog.tsx';

type Subject = NonNullable<ChatState['inspected']>;

/** The calls behind a refusal; and behind a message, in a browser, which has no editor to open them in. */
export function CallsDialog({ chat, subject }: { chat: ChatModel; subject: Subject }) {
  const { answer: calls, problem } = useAnswer(() => findCalls(chat, subject));
  return (
    <Dialog label="Calls" onClose={() => chat.set({ inspected: undefined })}>
      <div class="calls">
        <h2>{'messageId' in subject ? 'Calls behind this message' : 'Calls refused for this reason'}</h2>
        {problem && <ProblemBanner problem={problem} />}
        {calls?.length === 0 && (
          <p>
            There are none. Either nothing has crossed the wire yet, or the log no longer holds it: a restart
            of the gateway empties it.
          </p>
        )}
        {calls?.map((call) => (
          <CallEntry key={call.id} chat={chat} call={call} />
        ))}
      </div>
      <div class="actions">
        <button onClick={closeDialog}>Close</button>
      </div>
    </Dialog>
  );
}

async function findCalls({ host }: ChatModel, subject: Subject): Promise<Call[]> {
  if ('messageId' in subject) return (await host.client('listCalls', subject)).calls;
  // Not only errors: WhatsApp accepts some sends that it then never delivers.
  const { calls } = await host.client('listCalls', { threadId: subject.threadId, limit: MAX_PAGE_SIZE });
  return calls.filter(({ reason }) => reason === subject.reason);
}

function CallEntry({ chat, call }: { chat: ChatModel; call: Call }) {
  const { method, direction, state, status, durationMs, reason } = call;
  const [isOpen, setOpen] = useState(false);
  const notes = [
    direction === 'to-bot' ? 'to the bot' : 'from the bot',
    status,
    state !== 'done' && state,
    durationMs !== undefined && `${Math.round(durationMs)}\u00A0ms`,
    reason,
  ];
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong>{method}</strong> <small>{notes.filter(Boolean).join(' · ')}</small>
      </summary>
      {isOpen && <Bodies chat={chat} call={call} />}
    </details>
  );
}

function Bodies({ chat, call: { id } }: { chat: ChatModel; call: Call }) {
  const { answer, problem } = useAnswer(() => chat.host.client('readCall', { id }));
  if (problem) return <ProblemBanner problem={problem} />;
  return answer ? (
    <pre>{JSON.stringify({ request: answer.request, response: answer.response }, null, 2)}</pre>
  ) : null;
}

/** Asks once, when the component appears. */
function useAnswer<Answer>(ask: () => Promise<Answer>) {
  const [outcome, setOutcome] = useState<{ answer?: Answer; problem?: Problem }>({});
  useEffect(() => {
    ask().then(
      (answer) => setOutcome({ answer }),
      (error: unknown) => setOutcome({ problem: problemOf(error) }),
    );
  }, []);
  return outcome;
}
