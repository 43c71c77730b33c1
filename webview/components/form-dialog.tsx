import type { ComponentChildren, TargetedSubmitEvent } from 'preact';
import { useState } from 'preact/hooks';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import { ProblemBanner } from './banners.tsx';
import { closeDialog, Dialog } from './dialog.tsx';

interface Props {
  title: string;
  verb: string;
  children: ComponentChildren;
  onSubmit(fields: FormData): Promise<unknown>;
  onClose(): void;
}

export const textIn = (form: FormData, name: string) => String(form.get(name) ?? '').trim();

/** It closes once its request has worked. Until then it keeps what was entered, and shows why not. */
export function FormDialog({ title, verb, children, onSubmit, onClose }: Props) {
  const [problem, setProblem] = useState<Problem>();
  const [isBusy, setBusy] = useState(false);

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (isBusy) return;
    const form = event.currentTarget;
    setBusy(true);
    try {
      await onSubmit(new FormData(form));
      form.closest('dialog')?.close();
    } catch (error) {
      setProblem(problemOf(error));
      setBusy(false);
    }
  }

  return (
    <Dialog label={title} onClose={onClose}>
      <form onSubmit={submit}>
        <h2>{title}</h2>
        {children}
        {problem && <ProblemBanner problem={problem} />}
        <div class="actions">
          <button type="button" class="secondary" onClick={closeDialog}>
            Cancel
          </button>
          <button aria-busy={isBusy}>{verb}</button>
        </div>
      </form>
    </Dialog>
  );
}
