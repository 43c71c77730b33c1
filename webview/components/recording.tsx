import type { Recording } from '../protocol.ts';
import { moveAmongMessages } from './message-focus.ts';
import { Rows } from './rows.tsx';

/** Conversations to read, with no gateway behind them. */
export function RecordingView({ recording }: { recording: Recording }) {
  const { title, note, platform, threads } = recording;
  return (
    <main class="chat recording" data-platform={platform}>
      <header>
        <div class="who">
          <h1 dir="auto">{title}</h1>
          <p>Read-only</p>
        </div>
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
    </main>
  );
}
