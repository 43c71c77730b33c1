import { useState } from 'preact/hooks';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import type { Call } from '../../gateway/network/traffic/schema.ts';
import { stubFor, titleOfCall } from '../../gateway/services/describe.ts';
import type { ChatModel } from '../chat-model.ts';
import type { ChatState } from '../chat-state.ts';
import { MAX_PAGE_SIZE } from '../message-window.ts';
import { dotted } from '../plain-text.ts';
import { ProblemBanner } from './banners.tsx';
import { Conversation } from './conversation.tsx';
import { closeDialog, Dialog } from './dialog.tsx';
import { readJson } from './model.tsx';
import { useAnswer } from './use-answer.ts';

type Subject = NonNullable<ChatState['inspected']>;

const SHOWN_WEB_CALLS = 50;

function headingOf(subject: Subject): string {
  if ('webCallsOf' in subject) return 'Model and web calls, newest first';
  if ('messageId' in subject) return 'Calls behind this message';
  return subject.isLost ? 'The lost call' : 'The refused call';
}

/** It lists a chat's calls to models and other hosts, or those behind a refusal or a message. */
export function CallsDialog({ chat, subject }: { chat: ChatModel; subject: Subject }) {
  const { answer: calls, problem } = useAnswer(() => findCalls(chat, subject));
  return (
    <Dialog label="Calls" onClose={() => chat.set({ inspected: undefined })}>
      <div class="calls">
        <h2>{headingOf(subject)}</h2>
        {problem && <ProblemBanner problem={problem} />}
        {calls?.length === 0 && (
          <p>
            There are none. Either nothing has crossed the wire yet, or the log no longer holds it: a restart
            of the gateway empties it.
          </p>
        )}
        {calls?.map((call, index) => (
          <CallEntry
            key={call.id}
            chat={chat}
            call={call}
            startsOpen={!('messageId' in subject) && index === 0}
          />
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
  if ('webCallsOf' in subject) {
    const { calls } = await host.client('listCalls', { threadId: subject.webCallsOf, limit: MAX_PAGE_SIZE });
    return calls
      .filter(({ platform }) => !platform)
      .slice(-SHOWN_WEB_CALLS)
      .toReversed();
  }
  const { threadId, callId } = subject;
  if (!callId) return [];
  const { calls } = await host.client('listCalls', { threadId, after: callId - 1, limit: 1 });
  return calls.filter(({ id }) => id === callId);
}

function CallEntry({ chat, call, startsOpen }: { chat: ChatModel; call: Call; startsOpen: boolean }) {
  const { direction, state, status, durationMs, reason } = call;
  const [isOpen, setOpen] = useState(startsOpen);
  const notes = dotted(
    direction === 'to-bot' ? 'to the bot' : 'from the bot',
    status,
    state !== 'done' && state,
    durationMs !== undefined && `${Math.round(durationMs)}\u00A0ms`,
    reason,
  );
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong>{titleOfCall(call)}</strong> <small>{notes}</small>
      </summary>
      {isOpen && <CallDetails chat={chat} call={call} />}
    </details>
  );
}

export function CallDetails(props: { chat: ChatModel; call: Call }) {
  return props.call.isRefused ? <StubForm {...props} /> : <Bodies {...props} />;
}

function Bodies({ chat, call }: { chat: ChatModel; call: Call }) {
  const { answer: detail, problem } = useAnswer(() => chat.host.client('readCall', { id: call.id }));
  if (problem) return <ProblemBanner problem={problem} />;
  if (!detail) return null;
  const { url, request, response, prompt, answer } = detail;
  const raw = <pre>{JSON.stringify({ url, request, response }, null, 2)}</pre>;
  if (!prompt) return raw;
  return (
    <>
      <Conversation prompt={prompt} answer={answer} />
      <details>
        <summary>As JSON</summary>
        {raw}
      </details>
    </>
  );
}

/** The stub lasts until the gateway stops. */
function StubForm({ chat, call }: { chat: ChatModel; call: Call }) {
  const [json, setJson] = useState('{}');
  const [problem, setProblem] = useState<Problem>();
  const stub = stubFor(call);
  if (
    chat.state.rules.some((rule) => rule.service === 'http' && rule.bot === call.bot && rule.url === stub.url)
  )
    return <p role="status">A stub answers it from now on.</p>;
  async function add(event: Event) {
    event.preventDefault();
    try {
      await chat.host.client('stubHttp', { ...stub, bot: call.bot, json: readJson(json) });
    } catch (error) {
      setProblem(problemOf(error));
    }
  }
  return (
    <>
      <form class="stub" onSubmit={add}>
        <textarea
          rows={1}
          aria-label={`The JSON that answers ${stub.url}`}
          value={json}
          onInput={(event) => setJson(event.currentTarget.value)}
        />
        <button>Stub this call</button>
      </form>
      {problem && <ProblemBanner problem={problem} />}
    </>
  );
}
