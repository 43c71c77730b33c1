import { DELIVERY_NAMES, describeMarker, fateOf } from '../../core/chat-wording.ts';
import type { Act } from '../../core/acts.ts';
import { describeMessage } from '../../core/message-text.ts';
import type { Message } from '../../core/message.ts';
import type { Marker } from '../../core/model.ts';
import { printable, shortened } from '../../core/wording.ts';
import type { Conversation } from '../check/report.ts';

const MAX_TEXT_LENGTH = 700;

/** A user's or a bot's words, which cannot turn the direction of the words around them. */
export const Words = ({ text, max = Infinity }: { text: string; max?: number }) => (
  <bdi>{printable(shortened(text, max))}</bdi>
);

export const titleOfChat = ({ thread, messages }: Conversation) =>
  thread.group?.title ?? messages.find(({ role }) => role === 'user')?.author ?? thread.user;

function Bubble({ message, isInGroup }: { message: Message; isInGroup: boolean }) {
  const { role, author, service, buttons = [], delivery, isDeleted, editedAt } = message;
  const text = <Words text={describeMessage(message)} max={MAX_TEXT_LENGTH} />;
  if (service) return <li class="event">{text}</li>;
  const fate = delivery && delivery !== 'delivered' && delivery !== 'read' && DELIVERY_NAMES[delivery];
  const note = [editedAt && 'Edited', isDeleted && 'Deleted', fate].filter(Boolean).join(' · ');
  return (
    <li class={role}>
      <p class="bubble">
        {isInGroup && (
          <b>
            <Words text={author} />
          </b>
        )}
        {text}
        {note && <small>{note}</small>}
      </p>
      {buttons.map((row) => (
        <p class="keys">
          {row.map((button) => (
            <Words text={button.text} max={MAX_TEXT_LENGTH} />
          ))}
        </p>
      ))}
    </li>
  );
}

const Action = ({ act }: { act: Act }) => (
  <li class="user action">
    {act.kind === 'press' ? 'Pressed' : act.kind}{' '}
    {typeof act.label === 'string' && (
      <b>
        <Words text={act.label} />
      </b>
    )}
  </li>
);

const Happening = ({ marker }: { marker: Marker }) => (
  <li class={`event ${marker.kind}`}>
    <Words
      text={
        marker.kind === 'refused'
          ? `${marker.method} ${fateOf(marker)} ${marker.reason}`
          : describeMarker(marker)
      }
      max={MAX_TEXT_LENGTH}
    />
  </li>
);

export function Chat({ conversation }: { conversation: Conversation }) {
  const { thread, messages, markers } = conversation;
  const rows = [
    ...messages.flatMap((message) => [
      { after: message.id, at: 0, row: <Bubble message={message} isInGroup={!!thread.group} /> },
      ...(message.acts ?? []).map((act) => ({
        after: message.id,
        at: act.timestamp,
        row: <Action act={act} />,
      })),
    ]),
    ...markers.map((marker) => ({
      after: marker.afterMessageId,
      at: marker.timestamp,
      row: <Happening marker={marker} />,
    })),
  ];
  return (
    <div class="chat">
      <p class="title">
        <Words text={titleOfChat(conversation)} max={64} />
      </p>
      <ol>{rows.toSorted((a, b) => a.after - b.after || a.at - b.at).map(({ row }) => row)}</ol>
    </div>
  );
}
