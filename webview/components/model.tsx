import { useState } from 'preact/hooks';
import type { ModelRule } from '../../gateway/config/rules.ts';
import { refuse } from '../../gateway/core/errors.ts';
import type { ChatModel } from '../chat-model.ts';
import { rulesInPlay } from '../chat-state.ts';
import { Conversation } from './conversation.tsx';
import { FormDialog } from './form-dialog.tsx';
import { Select } from './select.tsx';
import { useAnswer } from './use-answer.ts';

const CHOICES = {
  'Reply with my text': {},
  'Call a tool': {},
  'Wait for me to answer': { hang: true, call: 'chat' },
  'Take 10 seconds': { delay: '10s' },
  'Rate limit (429)': { status: 429 },
  'Server error (500)': { status: 500 },
  'Break off midway': { breakOff: true },
} satisfies Record<string, ModelRule>;
type Choice = keyof typeof CHOICES;

export function readJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return refuse('That is not JSON.', 'Write such as {"city": "Oslo"}.');
  }
}

export function ModelDialog({ chat, onClose }: { chat: ChatModel; onClose(): void }) {
  const [choice, setChoice] = useState<Choice>('Reply with my text');
  const preset: ModelRule = CHOICES[choice];

  function script(fields: FormData) {
    const [reply, name, given, times] = ['reply', 'tool', 'arguments', 'times'].map(
      (field) => (fields.get(field) as string | null) ?? undefined,
    );
    const toolCall = name && {
      name,
      arguments: given ? (readJson(given) as Record<string, unknown>) : undefined,
    };
    const rule = { ...preset, reply, toolCall, times: times ? Number(times) : ('always' as const) };
    return chat.host.client('scriptModel', { ...rule, bot: chat.target.bot });
  }

  return (
    <FormDialog title="Script the model" verb="Script" onSubmit={script} onClose={onClose}>
      <Select<Choice>
        label="Answer"
        value={choice}
        options={(Object.keys(CHOICES) as Choice[]).map((label) => [label, label])}
        onPick={setChoice}
      />
      {choice === 'Reply with my text' && (
        <label>
          Text <textarea name="reply" rows={4} required />
        </label>
      )}
      {choice === 'Call a tool' && (
        <>
          <label>
            Tool <input name="tool" required />
          </label>
          <label>
            Arguments{' '}
            <textarea name="arguments" rows={3} placeholder="JSON. By default, values that fit its schema." />
          </label>
        </>
      )}
      <label>
        Times <input name="times" type="number" min={1} placeholder="Until cleared" defaultValue="1" />
      </label>
      {preset.status && <p class="hint">Most clients try three times before they give up.</p>}
    </FormDialog>
  );
}

/** The oldest model call that waits for the developer, with its prompt. */
export function WaitingCall({ chat }: { chat: ChatModel }) {
  const ids = rulesInPlay(chat.state, chat.target.bot).flatMap((rule) =>
    rule.service === 'model' ? rule.hanging : [],
  );
  const id = Math.min(...ids);
  return ids.length > 0 ? <AnswerForm key={id} chat={chat} id={id} /> : null;
}

function AnswerForm({ chat, id }: { chat: ChatModel; id: number }) {
  const { answer: call } = useAnswer(() => chat.host.client('readCall', { id }));
  const [reply, setReply] = useState('');
  async function answer(event: Event) {
    event.preventDefault();
    await chat.attempt(() => chat.host.client('answerModelCall', { id, reply }));
    chat.focusComposer();
  }
  return (
    <form class="banner waiting-call" aria-label="Answer as the model" onSubmit={answer}>
      <p role="status">
        <strong>{chat.target.bot} is waiting for its model.</strong>
      </p>
      <div class="scrolled" tabIndex={0} role="group" aria-label="Prompt">
        {call?.prompt && <Conversation prompt={call.prompt} />}
      </div>
      <textarea
        rows={2}
        required
        aria-label="The model’s answer"
        placeholder="The model’s answer"
        value={reply}
        onInput={(event) => setReply(event.currentTarget.value)}
      />
      <button>Answer</button>
    </form>
  );
}
