import { useState } from 'preact/hooks';
import { describeFault } from '../../gateway/network/faults/describe.ts';
import type { ChatModel } from '../chat-model.ts';
import { Icon, IconButton } from '../components/icon.tsx';
import { FAULT_PRESETS } from '../presets.ts';
import type { Workbench } from './workbench.ts';

/** Every active fault, and the common ones to add with one press. */
export function Faults({ bench, chat }: { bench: Workbench; chat: ChatModel }) {
  const [isOfChat, setOfChat] = useState(true);
  const { bot, platform } = chat.target;
  const scope = { bot, platform, threadId: isOfChat ? chat.state.threadId : undefined };
  return (
    <>
      <div class="tools">
        <bdi>{bot}</bdi>
        <div class="choices" role="group" aria-label="Where">
          <button aria-pressed={isOfChat} onClick={() => setOfChat(true)}>
            This chat
          </button>
          <button aria-pressed={!isOfChat} onClick={() => setOfChat(false)}>
            Every chat
          </button>
        </div>
      </div>
      <ul class="conditions" aria-label="Active" hidden={bench.overview.faults.length === 0}>
        {bench.overview.faults.map((fault) => (
          <li key={fault.id} class="fault">
            <Icon name="bolt" />
            <span>{describeFault(fault)}</span>
            <IconButton
              icon="close"
              label={`Clear: ${describeFault(fault)}`}
              onClick={() => {
                void bench.attempt(() => bench.client('clearFault', { id: fault.id }));
                bench.set({ focusRequest: {} });
              }}
            />
          </li>
        ))}
      </ul>
      <div class="presets">
        {FAULT_PRESETS.map(({ label, detail, fault }) => (
          <button
            key={label}
            class="quiet"
            data-once
            onClick={() => void bench.attempt(() => bench.client('addFault', { ...fault, ...scope }))}
          >
            <Icon name="bolt" /> <strong>{label}</strong> <small>{detail}</small>
          </button>
        ))}
      </div>
    </>
  );
}
