import type { Marker } from '../../gateway/core/model.ts';
import { countOf } from '../../gateway/core/wording.ts';
import type { ChatModel } from '../chat-model.ts';
import { MOMENT } from '../dates.ts';
import { describeMarker, fateOf } from '../../gateway/core/chat-wording.ts';
import { Icon, IconButton } from './icon.tsx';

const UNFOLDED_MARKERS = 4;

/** An old thread collects every later restart, so a long run folds away all but its end. */
export function Markers({ chat, run }: { chat?: ChatModel; run: Marker[] }) {
  const lines = run.map((marker) => <Line key={marker.id} chat={chat} marker={marker} />);
  const folded = lines.length > UNFOLDED_MARKERS + 1 ? lines.splice(0, lines.length - UNFOLDED_MARKERS) : [];
  const noun = run[0]?.kind === 'refused' ? 'earlier refusal' : 'earlier event';
  return (
    <div class="markers">
      {folded.length > 0 && (
        <details>
          <summary>{countOf(folded.length, noun)}</summary>
          {folded}
        </details>
      )}
      {lines}
    </div>
  );
}

/** A call that was refused or lost is drawn as the bubble that never came. */
function Line({ chat, marker }: { chat?: ChatModel; marker: Marker }) {
  const note =
    marker.kind === 'time-passed' && marker.notes?.find(({ bot }) => bot === chat?.state.thread?.bot);
  return (
    <p class={`marker ${marker.kind}`} title={MOMENT.format(marker.timestamp)}>
      {marker.kind === 'refused' ? (
        <>
          <Icon name="refused" />
          <span>
            <strong>
              <code>{marker.method}</code> {fateOf(marker)}
            </strong>{' '}
            {marker.reason}
          </span>
          {chat && (
            <IconButton
              icon="braces"
              label={`Show the ${marker.isLost ? 'lost' : 'refused'} call`}
              onClick={() => chat.set({ inspected: marker })}
            />
          )}
        </>
      ) : (
        <span>
          {describeMarker(marker)}
          {note && <small class="note">{note.text}</small>}
        </span>
      )}
    </p>
  );
}
