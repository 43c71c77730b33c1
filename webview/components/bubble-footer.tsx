import prettyMs from 'pretty-ms';
import type { DeliveryState } from '../../gateway/core/message.ts';
import type { ChatModel } from '../chat-model.ts';
import { nameOf } from '../chat-state.ts';
import { MOMENT, TIME } from '../dates.ts';
import type { BubbleRow } from '../rows.ts';
import { DELIVERY_NAMES } from '../../gateway/core/chat-wording.ts';
import { FORM_NAMES, TURN_NOTES } from '../wording.ts';
import { Icon } from './icon.tsx';

type Props = Pick<BubbleRow, 'parts'>;

export function Reactions({ chat, parts }: Props & { chat?: ChatModel }) {
  const reactions = parts.flatMap((part) => part.reactions ?? []);
  if (reactions.length === 0) return null;
  const nameFor = (user?: string) =>
    user === undefined ? (chat?.target.bot ?? 'the bot') : nameOf(chat?.state, user);
  const chips = new Map<string, { emoji: string; isWithheld?: boolean; names: string[] }>();
  for (const { emoji, user, isWithheld } of reactions) {
    const key = `${emoji} ${isWithheld}`;
    chips.set(key, { emoji, isWithheld, names: [...(chips.get(key)?.names ?? []), nameFor(user)] });
  }
  return (
    <span class="reactions" dir="ltr">
      {Array.from(chips, ([key, { emoji, isWithheld, names }]) => (
        <span key={key} class={isWithheld ? 'withheld' : undefined} title={names.join(', ')}>
          <span role="img" aria-label={`${emoji} by ${names.join(', ')}`}>
            {emoji}
            {names.length > 1 && ` ${names.length}`}
          </span>
          {isWithheld && <small> {DELIVERY_NAMES.withheld}</small>}
        </span>
      ))}
    </span>
  );
}

export function Footer({ parts }: Props) {
  const { role, timestamp, delivery, turn, attempts = 1, form, disappearingMs } = parts[0];
  const deleted = parts.filter(({ isDeleted }) => isDeleted).length;
  const notes = [
    turn && TURN_NOTES[turn],
    attempts > 1 && `${attempts} attempts`,
    [form && FORM_NAMES[form], disappearingMs && `Disappears after ${prettyMs(disappearingMs)}`]
      .filter(Boolean)
      .join(', '),
    parts.some(({ isPinned }) => isPinned) && 'Pinned',
    parts.some(({ editedAt }) => editedAt !== undefined) && 'Edited',
    deleted > 0 && (deleted === parts.length ? 'Deleted' : `${deleted} deleted`),
  ];
  return (
    <footer dir="ltr">
      {notes.map((note) => note && <em key={note}>{note}</em>)}
      <time dateTime={new Date(timestamp).toISOString()} title={MOMENT.format(timestamp)}>
        {TIME.format(timestamp)}
      </time>
      {delivery && role === 'user' && <Delivery state={delivery} />}
    </footer>
  );
}

/** As in the apps, one tick means that the platform has it, and two that the other side does. */
function Delivery({ state }: { state: DeliveryState }) {
  const name = DELIVERY_NAMES[state];
  return state === 'delivered' || state === 'read' ? (
    <span class="delivery" role="img" aria-label={name} title={name}>
      <Icon name="ticks" />
    </span>
  ) : (
    <span class="delivery">
      <Icon name={state === 'queued' ? 'tick' : 'warning'} /> {name}
    </span>
  );
}
