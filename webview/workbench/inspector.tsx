import type { TargetedKeyboardEvent } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { ChatModel } from '../chat-model.ts';
import { Faults } from './faults.tsx';
import { BotOutput } from './output.tsx';
import { Traffic } from './traffic.tsx';
import type { Workbench } from './workbench.ts';

const TABS = ['Traffic', 'Output', 'Faults'] as const;
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** What goes on behind the active chat. */
export function Inspector({ bench, chat }: { bench: Workbench; chat: ChatModel }) {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Traffic');
  const id = useId();
  const { bots, faults } = bench.overview;
  const bot = bots.find(({ name }) => name === chat.target.bot);
  const notes = {
    Traffic: undefined,
    Output: bot?.prompt !== undefined && 'asks',
    Faults: faults.length > 0 && faults.length,
  };

  function onKeyDown(event: TargetedKeyboardEvent<HTMLElement>) {
    const step = STEPS[event.key];
    if (!step) return;
    const index = (TABS.indexOf(tab) + step + TABS.length) % TABS.length;
    setTab(TABS[index]!);
    (event.currentTarget.children[index] as HTMLElement).focus();
  }

  return (
    <aside class="inspector" aria-label="Inspector">
      <div role="tablist" onKeyDown={onKeyDown}>
        {TABS.map((name) => (
          <button
            key={name}
            id={`${id}-${name}`}
            role="tab"
            aria-selected={name === tab}
            aria-controls={id}
            tabIndex={name === tab ? 0 : -1}
            onClick={() => setTab(name)}
          >
            {name} {notes[name] && <span class="pill queued">{notes[name]}</span>}
          </button>
        ))}
      </div>
      <div id={id} role="tabpanel" aria-labelledby={`${id}-${tab}`}>
        {tab === 'Traffic' && <Traffic bench={bench} chat={chat} />}
        {tab === 'Output' && bot && <BotOutput key={bot.name} bench={bench} bot={bot} />}
        {tab === 'Faults' && <Faults bench={bench} chat={chat} />}
      </div>
    </aside>
  );
}
