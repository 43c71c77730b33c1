import type { ComponentChildren } from 'preact';
import type { Recording } from '../protocol.ts';
import { moveAmongMessages } from './message-focus.ts';
import { Rows } from './rows.tsx';
import { View } from './view.tsx';

/** Conversations to read, with no gateway behind them. Its children go in its header. */
export function RecordingView({
  recording,
  children,
}: {
  recording: Recording;
  children?: ComponentChildren;
}) {
  const { title, note, platform, threads } = recording;
  return (
    <View class="chat recording" data-platform={platform}>
      <header>
        <div class="who">
          <h1 dir="auto">{title}</h1>
          <p>Read-only</p>
        </div>
        {children}
      </header>
      <div class="timeline" role="region" aria-label="Recording" tabIndex={0} onKeyDown={moveAmongMessages}>
        {note && (
          <p class="banner note" role="note" dir="auto">
            {note}
          </p>
        )}
        {threads.map(({ label, messages, markers }, index) => (
          <section key={index} class="rows" aria-label={label}>
            <h2 dir="auto">{label}</h2>
            {messages.length === 0 && <p class="edge">No messages.</p>}
            <Rows platform={platform} messages={messages} markers={markers} />
          </section>
        ))}
      </div>
    </View>
  );
}
