import { useLayoutEffect } from 'preact/hooks';
import type { Rewind } from '../../gateway/api/rewinds.ts';
import type { Message } from '../../gateway/core/message.ts';
import { countOf } from '../../gateway/core/wording.ts';
import type { ChatModel } from '../chat-model.ts';
import { endRewind, startRewind } from '../rewinding.ts';
import { Confirm } from './confirm.tsx';
import { IconButton } from './icon.tsx';

export function ConfirmRewind({ chat, message }: { chat: ChatModel; message: Message }) {
  function onAnswer(isConfirmed: boolean) {
    chat.set({ rewinding: undefined });
    if (isConfirmed) void startRewind(chat, message);
  }
  return (
    <Confirm question="Try again from this message?" verb="Try again" onAnswer={onAnswer}>
      {chat.target.bot} starts afresh with your current code and its "setup", if it has one, and gets the chat
      up to here in a new thread. The files that your bots have written in their copy are thrown away. This
      thread and your own files stay.
    </Confirm>
  );
}

/** It stands in place of the composer, so that nothing comes between the steps. */
export function RewindProgress({ chat, rewind }: { chat: ChatModel; rewind: Rewind }) {
  const { bot, doneCount, stepCount, threadId } = rewind;
  // The composer takes this place again, and with it the focus, unless the user has gone on to something else.
  useLayoutEffect(
    () => () =>
      queueMicrotask(
        () => document.hasFocus() && document.activeElement === document.body && chat.focusComposer(),
      ),
    [],
  );
  const isStarting = doneCount === 0 && threadId === undefined;
  return (
    <section class="banner rewind running">
      <p role="status">
        <strong>{isStarting ? `Starting ${bot} afresh…` : 'Replaying the chat…'}</strong>
      </p>
      <progress aria-label="Steps replayed" value={doneCount} max={stepCount} />
      <small>
        {doneCount} of {stepCount}
      </small>
      <div class="actions">
        <button class="secondary" data-once onClick={() => void endRewind(chat)}>
          Stop
        </button>
      </div>
    </section>
  );
}

function headlineOf({ state, doneCount, stepCount, skipped }: Rewind): string {
  const steps = countOf(stepCount, 'step');
  const replayed = doneCount - skipped.length;
  if (state === 'finished') return `Replayed ${skipped.length > 0 ? `${replayed} of ` : ''}${steps}.`;
  return `The replay ${state === 'failed' ? 'ended' : 'was stopped'} after ${doneCount} of ${steps}.`;
}

export function RewindResult({ chat, rewind }: { chat: ChatModel; rewind: Rewind }) {
  const { from, threadId, problem, skipped, notes } = rewind;
  const isInNew = chat.state.threadId === threadId;
  const other = isInNew ? from.threadId : threadId;
  // The bot's own banner has the rest of a crash or a failed start.
  const fix = problem && problem.code !== 'bot_failed' && problem.fix;
  const tone = problem ? 'problem' : skipped.length === 0 ? 'whole' : '';
  return (
    <section class={`banner rewind ${tone}`} aria-label="Replay">
      <p role="status">
        <strong>{headlineOf(rewind)}</strong> {problem?.message} {fix}
      </p>
      <div class="actions">
        {other && (
          <button class="secondary" data-once onClick={() => void chat.goTo(other)}>
            {isInNew ? 'Open the old thread' : 'Open the new thread'}
          </button>
        )}
        <IconButton
          icon="close"
          label="Dismiss"
          onClick={() => void endRewind(chat).then(chat.focusComposer)}
        />
      </div>
      {skipped.length + notes.length > 0 && (
        <ul tabIndex={0} aria-label="How the replay differs">
          {[...skipped, ...notes].map((text, index) => (
            <li key={index} class={index < skipped.length ? 'skipped' : undefined}>
              {text}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
