import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import type { FlowAnswer } from '../../gateway/core/flow-answers.ts';
import type { Message } from '../../gateway/core/message.ts';
import type { FlowField, FlowProgress } from '../../gateway/platforms/shared/flow-screens.ts';
import type { ChatModel } from '../chat-model.ts';
import { showLatest } from '../paging.ts';
import { ProblemBanner } from './banners.tsx';
import { closeDialog, Dialog } from './dialog.tsx';
import { FormDialog } from './form-dialog.tsx';

interface Props {
  chat: ChatModel;
  message: Message;
  label: string;
}

/** A flow's screens. The gateway works each one out, and this draws it. */
export function FlowDialog({ chat, message, label }: Props) {
  const onClose = () => chat.set({ flow: undefined });
  const { client } = chat.host;
  const subject = { id: message.threadId, messageId: message.id };
  const { progress, problem, request, goBack } = useRequests(() => {
    void showLatest(chat);
    onClose();
  });
  useLayoutEffect(() => request(() => client('openFlow', subject)), []);
  const move = (what: { press: string } | { answers: Record<string, FlowAnswer> }) =>
    request((last) => client('moveInFlow', { ...subject, state: last!.screen!.state, ...what }));

  const { screen, error } = progress ?? {};
  if (progress && !screen && !error) {
    const submit = async (fields: FormData) =>
      client('submitFlow', { ...subject, answers: JSON.parse(fields.get('answers') as string) });
    return (
      <FormDialog title={label} verb="Send" onSubmit={submit} onClose={onClose}>
        <p class="hint">To see its screens, list it in “flows” in threadlab.json. Or give its response:</p>
        <textarea name="answers" aria-label="Response as JSON" rows={5} defaultValue="{}" />
      </FormDialog>
    );
  }
  const items = screen?.items ?? [];
  return (
    <Dialog label={label} onClose={onClose}>
      <div class="flow" key={screen?.state.screen} aria-busy={!progress && !problem}>
        <h2 dir="auto">{screen?.title ?? label}</h2>
        {items.map((item, index) => {
          if (item.kind === 'field')
            return (
              <Field
                key={item.name}
                field={item}
                onAnswer={(value) => move({ answers: { [item.name]: value } })}
              />
            );
          if (item.kind === 'heading')
            return (
              <h3 key={index} dir="auto">
                {item.label}
              </h3>
            );
          if (item.kind === 'text')
            return (
              <p key={index} dir="auto">
                {item.label}
              </p>
            );
          if (!('isEnabled' in item))
            return (
              <p key={index} class="hint">
                {item.label} is not simulated.
              </p>
            );
          return (
            <button
              key={item.label}
              class={item.kind === 'link' ? 'secondary' : undefined}
              disabled={!item.isEnabled}
              onClick={() => move({ press: item.label })}
            >
              <bdi>{item.label}</bdi>
            </button>
          );
        })}
        {error && (
          <p role="alert" dir="auto">
            {error}
          </p>
        )}
        {problem && <ProblemBanner problem={problem} />}
        <div class="actions">
          {goBack && (
            <button class="secondary" onClick={goBack}>
              Back
            </button>
          )}
          <button class="secondary" onClick={closeDialog}>
            Close
          </button>
        </div>
      </div>
    </Dialog>
  );
}

const screenOf = (progress?: FlowProgress) => progress?.screen?.state.screen;

/** Makes requests in turn, since each carries the state that the one before gave. */
function useRequests(onSent: () => void) {
  // Each screen so far, as it was left.
  const trail = useRef<FlowProgress[]>([]);
  const queue = useRef(Promise.resolve());
  const [{ progress, problem }, show] = useState<{ progress?: FlowProgress; problem?: Problem }>({});

  async function perform(send: (last?: FlowProgress) => Promise<FlowProgress>): Promise<void> {
    const last = trail.current.at(-1);
    // A second click was meant for the screen that has since gone.
    if (screenOf(last) !== screenOf(progress)) return;
    try {
      const answer = await send(last);
      if (screenOf(answer) === screenOf(last)) trail.current.pop();
      trail.current.push(answer);
      if (answer.sent) onSent();
      else show({ progress: answer });
    } catch (error) {
      show({ progress: last, problem: problemOf(error) });
    }
  }
  function request(send: (last?: FlowProgress) => Promise<FlowProgress>): void {
    queue.current = queue.current.then(() => perform(send));
  }
  const goBack = () => request(async () => ({ ...trail.current.splice(-2)[0], error: undefined }));
  return { progress, problem, request, goBack: trail.current.length > 1 ? goBack : undefined };
}

const INPUT_TYPES = { line: {}, password: { type: 'password' }, date: { type: 'date' } } as const;

function Field({ field, onAnswer }: { field: FlowField; onAnswer(value: FlowAnswer): void }) {
  const { name, label, input, isRequired, isEnabled, options = [] } = field;
  // What is being entered stays, while answers to earlier requests come in.
  const [entered, setEntered] = useState<FlowAnswer>();
  const value = entered ?? field.value ?? '';
  function answer(given: FlowAnswer) {
    setEntered(given);
    onAnswer(given);
  }
  const notes = [field.hint, field.error].map(
    (note, index) =>
      note && (
        <small key={index} dir="auto">
          {note}
        </small>
      ),
  );
  const title = <bdi>{isRequired ? label : `${label} (optional)`}</bdi>;

  if (input === 'one' || input === 'many') {
    const chosen = [value].flat().map(String).filter(Boolean);
    const toggled = (id: string) =>
      chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id];
    return (
      <fieldset disabled={!isEnabled}>
        <legend>{title}</legend>
        {options.map(({ id, title: text }) => (
          <label key={id}>
            <input
              type={input === 'one' ? 'radio' : 'checkbox'}
              name={name}
              checked={chosen.includes(id)}
              onChange={() => answer(input === 'one' ? id : toggled(id))}
            />{' '}
            <bdi>{text}</bdi>
          </label>
        ))}
        {notes}
      </fieldset>
    );
  }
  if (input === 'consent') {
    return (
      <label>
        <input
          type="checkbox"
          disabled={!isEnabled}
          checked={value === true}
          onChange={() => answer(value !== true)}
        />{' '}
        {title} {notes}
      </label>
    );
  }
  type Typing = { currentTarget: { value: string } };
  const typing = {
    value: String(value),
    disabled: !isEnabled,
    onInput: ({ currentTarget }: Typing) => setEntered(currentTarget.value),
    onChange: ({ currentTarget }: Typing) => answer(currentTarget.value),
  };
  return (
    <label class="typed">
      {title}
      {input === 'lines' ? <textarea {...typing} /> : <input {...INPUT_TYPES[input]} {...typing} />}
      {notes}
    </label>
  );
}
