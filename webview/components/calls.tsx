import { useEffect, useState } from 'preact/hooks';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import type { Call } from '../../gateway/testing/traffic/schema.ts';
import type { ChatModel } from '../chat-model.ts';
import { ProblemBanner } from './banners.tsx';
import { closeDialog, Dialog } from './dialog.tsx';

/** The calls behind a message, for a browser, which has no editor to open them in. */
export function CallsDialog({ chat, messageId }: { chat: ChatModel; messageId: number }) {
  const { answer, problem } = useAnswer(() => chat.host.client('listCalls', { messageId }));
  return (
    <Dialog label="Calls" onClose={() => chat.set({ inspected: undefined })}>
      <div class="calls">
        <h2>Calls behind this message</h2>
        {problem && <ProblemBanner problem={problem} />}
        {answer?.calls.length === 0 && (
          <p>
            There are none. It has not been delivered yet, or it is older than the log, which a restart of the
            gateway empties.
          </p>
        )}
        {answer?.calls.map((call) => (
          <CallEntry key={call.id} chat={chat} call={call} />
        ))}
      </div>
      <div class="actions">
        <button onClick={closeDialog}>Close</button>
      </div>
    </Dialog>
  );
}

function CallEntry({ chat, call }: { chat: ChatModel; call: Call }) {
  const { method, direction, state, status, durationMs, reason } = call;
  const [isOpen, setOpen] = useState(false);
  const notes = [
    direction === 'to-bot' ? 'to the bot' : 'from the bot',
    status,
    state !== 'done' && state,
    durationMs !== undefined && `${Math.round(durationMs)} ms`,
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
