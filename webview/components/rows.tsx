import { Fragment } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Platform } from '../../gateway/core/model.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf } from '../chat-state.ts';
import { describeDay, MOMENT } from '../dates.ts';
import type { MessageWindow } from '../message-window.ts';
import { arrangeRows } from '../rows.ts';
import { Bubble, type BubbleProps } from './bubble.tsx';
import { Markers } from './markers.tsx';
import { SubscriptionButton } from './payment.tsx';

interface Props extends Pick<MessageWindow, 'messages' | 'markers'> {
  /** Without a chat, the rows are only for reading. */
  chat?: ChatModel;
  platform: Platform;
  /** The message that a search or a quote led to. */
  foundId?: number;
}

export function Rows({ chat, platform, messages, markers, foundId }: Props) {
  const byId = new Map(messages.map((message) => [message.id, message]));
  const now = chat && Date.now() + chat.state.clockOffsetMs;
  const rows = arrangeRows(messages, markers).map((row) => {
    switch (row.kind) {
      case 'day':
        return (
          <p key={row.key} class="day">
            {describeDay(row.timestamp, now)}
          </p>
        );
      case 'markers':
        return <Markers key={row.key} chat={chat} run={row.run} />;
      case 'service': {
        const { id, text, timestamp, isDeleted, receipt } = row.message;
        return (
          <Fragment key={row.key}>
            <p
              class={id === foundId ? 'service found' : 'service'}
              dir="auto"
              title={MOMENT.format(timestamp)}
              data-ids={id}
              tabIndex={-1}
            >
              {isDeleted ? <del>{text}</del> : text}
            </p>
            {chat && receipt?.expiresAt !== undefined && (
              <SubscriptionButton chat={chat} message={row.message} />
            )}
          </Fragment>
        );
      }
      case 'bubble':
        return (
          <KeptBubble
            key={row.key}
            chat={chat}
            platform={platform}
            row={row}
            original={byId.get(row.parts[0].replyTo ?? 0)}
            isFound={row.parts.some(({ id }) => id === foundId)}
          />
        );
    }
  });
  return <>{rows}</>;
}

/** A bubble is drawn again only if its messages have changed, or what it reads from the chat's state. */
function KeptBubble(props: BubbleProps) {
  const { chat, row, original, isFound } = props;
  const { parts, startsRun, endsRun } = row;
  const { users, presses, quoted, bot } = chat?.state ?? {};
  const actor = chat && actorOf(chat.state);
  const ofChat = [chat, users, actor, presses, quoted, bot];
  return useMemo(
    () => <Bubble {...props} />,
    [...ofChat, original, isFound, startsRun, endsRun, parts.length, ...parts],
  );
}
