import type { Checklist } from '../../gateway/core/content.ts';
import type { Message } from '../../gateway/core/message.ts';
import { tickTask } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';

export function ChecklistCard({
  chat,
  message,
  checklist,
}: {
  chat?: ChatModel;
  message: Message;
  checklist: Checklist;
}) {
  return (
    <div class="poll" role="group" aria-label={checklist.title}>
      <strong dir="auto">{checklist.title}</strong>
      {checklist.tasks.map(({ id, text, done }) => (
        <label key={id}>
          <input
            type="checkbox"
            checked={done.length > 0}
            disabled={!chat || message.isDeleted}
            onClick={(event) => {
              // The mark appears once the gateway has taken it.
              event.preventDefault();
              if (chat) void tickTask(chat, message, id, done.length === 0);
            }}
          />
          <bdi>{text}</bdi>
        </label>
      ))}
    </div>
  );
}
