import { fail, messageOf } from '../../gateway/core/errors.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf } from '../chat-state.ts';
import { FormDialog } from './form-dialog.tsx';

function parse(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text);
  } catch (error) {
    return fail('invalid_request', `That is not JSON: ${messageOf(error)}.`, 'Correct it.');
  }
}

export function RawUpdate({
  chat,
  threadId,
  onClose,
}: {
  chat: ChatModel;
  threadId: string;
  onClose(): void;
}) {
  async function deliver(form: FormData): Promise<void> {
    const payload = parse(String(form.get('payload')));
    const sent = await chat.host.client('sendUpdate', { id: threadId, user: actorOf(chat.state), payload });
    if (sent.threadId !== threadId)
      chat.set({ toast: { text: 'The update went to the chat that it names.' } });
  }

  return (
    <FormDialog title="Raw update" verb="Deliver" onSubmit={deliver} onClose={onClose}>
      <label>
        What the platform sends, as JSON
        <textarea name="payload" required rows={10} cols={48} spellcheck={false} />
      </label>
    </FormDialog>
  );
}
