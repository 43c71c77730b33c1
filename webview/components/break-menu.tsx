import { useState } from 'preact/hooks';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import { clearFaults } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { faultsInPlay } from '../chat-state.ts';
import { FAULT_PRESETS } from '../presets.ts';
import { DURATION_OPTIONS, OTHER } from './duration-options.ts';
import { FormDialog } from './form-dialog.tsx';
import { Menu, MenuItem } from './menu.tsx';
import { ModelDialog } from './model.tsx';
import { Select } from './select.tsx';

interface DialogProps {
  chat: ChatModel;
  onClose(): void;
}

export function BreakMenu({ chat }: { chat: ChatModel }) {
  const [dialog, setDialog] = useState<'fault' | 'model' | 'time' | 'template'>();
  const { capabilities } = PLATFORMS[chat.target.platform];
  const faults = faultsInPlay(chat.state, chat.target.bot);
  function close() {
    setDialog(undefined);
    chat.focusComposer();
  }
  return (
    <>
      <Menu label="Break things" icon="bolt">
        <MenuItem label="Inject a fault…" onPick={() => setDialog('fault')} />
        {faults.length > 0 && <MenuItem label="Clear faults" onPick={() => clearFaults(chat, faults)} />}
        <MenuItem label="Script the model…" onPick={() => setDialog('model')} />
        <MenuItem label="Advance time…" onPick={() => setDialog('time')} />
        {capabilities.unsupportedMessages && (
          <MenuItem
            label="Send an unsupported message"
            onPick={() => chat.inThread((id) => chat.host.client('sendUnsupported', { id }))}
          />
        )}
        {capabilities.templates && (
          <MenuItem label="Press a template’s button…" onPick={() => setDialog('template')} />
        )}
      </Menu>
      {dialog === 'template' && <TemplateDialog chat={chat} onClose={close} />}
      {dialog === 'fault' && <FaultDialog chat={chat} onClose={close} />}
      {dialog === 'model' && <ModelDialog chat={chat} onClose={close} />}
      {dialog === 'time' && <TimeDialog chat={chat} onClose={close} />}
    </>
  );
}

function FaultDialog({ chat, onClose }: DialogProps) {
  const { bot, platform } = chat.target;
  const [preset, setPreset] = useState(FAULT_PRESETS[0]);
  const [scope, setScope] = useState('thread');

  function inject(fields: FormData) {
    const times = fields.get('count');
    const threadId = scope === 'thread' ? chat.state.threadId : undefined;
    const count = times ? Number(times) : undefined;
    return chat.host.client('addFault', { ...preset.fault, bot, platform, threadId, count });
  }

  return (
    <FormDialog title="Inject a fault" verb="Inject" onSubmit={inject} onClose={onClose}>
      <Select
        label="Fault"
        value={preset.label}
        options={FAULT_PRESETS.map(({ label }) => [label, label])}
        onPick={(picked) => setPreset(FAULT_PRESETS.find(({ label }) => label === picked) ?? preset)}
      />
      <p class="hint" role="status">
        {preset.detail}
      </p>
      <Select
        label="Where"
        value={scope}
        options={[
          ['thread', 'This chat'],
          ['bot', `Every chat with ${bot}`],
        ]}
        onPick={setScope}
      />
      <label>
        Times
        <input
          key={preset.label}
          name="count"
          type="number"
          min={1}
          placeholder="Until cleared"
          defaultValue={preset.fault.count?.toString()}
        />
      </label>
    </FormDialog>
  );
}

function TemplateDialog({ chat, onClose }: DialogProps) {
  const press = (fields: FormData) =>
    chat.host.client('pressTemplateButton', {
      id: chat.state.threadId!,
      button: fields.get('button') as string,
      payload: (fields.get('payload') as string) || undefined,
    });
  return (
    <FormDialog title="Press a template’s button" verb="Press" onSubmit={press} onClose={onClose}>
      <label>
        Label <input name="button" required />
      </label>
      <label>
        Payload <input name="payload" placeholder="The button’s own" />
      </label>
      <p class="hint">The bot is not told which message the button was under.</p>
    </FormDialog>
  );
}

function TimeDialog({ chat, onClose }: DialogProps) {
  const [choice, setChoice] = useState('1h');
  const advance = (fields: FormData) =>
    chat.host.client('advanceClock', { by: choice === OTHER ? (fields.get('by') as string) : choice });
  return (
    <FormDialog title="Advance time" verb="Advance" onSubmit={advance} onClose={onClose}>
      <Select label="By" value={choice} options={DURATION_OPTIONS} onPick={setChoice} />
      {choice === OTHER && (
        <label>
          Duration <input name="by" placeholder="90m" required />
        </label>
      )}
      <p class="hint">It passes for every bot and chat, and cannot be taken back.</p>
    </FormDialog>
  );
}
