import { useMemo } from 'preact/hooks';
import { sendText, stopDraft } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { isInTopic, markersInTopic } from '../chat-state.ts';
import { showLatest } from '../paging.ts';
import { Icon } from './icon.tsx';
import { moveAmongMessages } from './message-focus.ts';
import { Rows } from './rows.tsx';
import { useScrolling } from './scrolling.ts';

export function Timeline({ chat }: { chat: ChatModel }) {
  const { shown, thread, botDraft, users, speaker, topicId, presses, quoted, jump, isAway, clockOffsetMs } =
    chat.state;
  const { botDraftId, bot } = chat.state;
  const messages = useMemo(() => shown.messages.filter(isInTopic(chat.state)), [shown, thread, topicId]);
  // The rows also depend on what the bubbles read from the chat's state.
  const rows = useMemo(
    () => (
      <Rows
        chat={chat}
        platform={chat.target.platform}
        messages={messages}
        markers={markersInTopic(chat.state)}
        foundId={jump?.messageId}
      />
    ),
    [messages, users, speaker, presses, quoted, jump, clockOffsetMs, bot],
  );
  const scrolling = useScrolling(chat);
  return (
    <div class="history">
      <div
        class="timeline"
        role="log"
        aria-label="Messages"
        // A page of history is not news.
        aria-live={isAway ? 'off' : 'polite'}
        tabIndex={0}
        onKeyDown={moveAmongMessages}
        {...scrolling}
      >
        <div class="rows">
          {shown.hasEarlier && <p class="edge">Earlier messages…</p>}
          {thread && messages.length === 0 && !shown.hasEarlier && !shown.hasLater && <Empty chat={chat} />}
          {rows}
          {shown.hasLater && <p class="edge">Later messages…</p>}
          {botDraft && !shown.hasLater && (
            <article
              class="bubble draft starts-run"
              aria-label={`Draft by ${chat.target.bot}`}
              aria-busy="true"
            >
              <p class="balloon" dir="auto">
                {botDraft}
              </p>
              {botDraftId !== undefined && (
                <button
                  class="secondary"
                  data-once
                  onClick={() => void stopDraft(chat, botDraftId).then(chat.focusComposer)}
                >
                  Stop
                </button>
              )}
            </article>
          )}
        </div>
      </div>
      {isAway && (
        <button
          class="secondary to-latest"
          aria-label="Go to the latest message"
          title="Go to the latest message"
          onClick={() => void showLatest(chat).then(chat.focusComposer)}
        >
          <Icon name="down" />
        </button>
      )}
    </div>
  );
}

function Empty({ chat }: { chat: ChatModel }) {
  const { thread, bot } = chat.state;
  const opener = bot?.probe ?? '/start';
  return (
    <div class="empty">
      <p>No messages yet.</p>
      {thread?.pinned && <p>This user’s account is pinned, so the bot may still remember them.</p>}
      <button
        class="secondary"
        data-once
        onClick={() => void sendText(chat, opener).then(chat.focusComposer)}
      >
        Send {opener}
      </button>
    </div>
  );
}
