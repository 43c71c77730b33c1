import { useEffect } from 'preact/hooks';
import type { Message } from '../../gateway/core/message.ts';
import type { ChatModel } from '../chat-model.ts';
import { findMessage } from '../chat-state.ts';
import { excerptOf } from '../excerpt.ts';
import { loadQuoted, reveal } from '../paging.ts';

interface Props {
  chat?: ChatModel;
  messageId: number;
  /** Given if it is among the rows. */
  original?: Message;
}

/** The message that a bubble replies to. Pressing it goes there. */
export function Quote({ chat, messageId, original: given }: Props) {
  const original = given ?? (chat && findMessage(chat.state, messageId));
  useEffect(() => void (chat && !original && loadQuoted(chat, messageId)), [chat, messageId, original]);
  const lines = (
    <>
      <strong dir="auto">{original?.author ?? 'Reply'}</strong>
      <span dir="auto">{original ? excerptOf(original) : 'An earlier message'}</span>
    </>
  );
  return (
    <blockquote class="original">
      {chat && original ? (
        <button title="Go to this message" onClick={() => void reveal(chat, original.threadId, messageId)}>
          {lines}
        </button>
      ) : (
        <p>{lines}</p>
      )}
    </blockquote>
  );
}
