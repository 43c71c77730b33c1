import type { Form } from '../../gateway/core/forms.ts';
import type { Thread } from '../../gateway/core/model.ts';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import { GROUP_LIMITS, timerNamed, TIMERS } from '../../gateway/platforms/shared/controls.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf } from '../chat-state.ts';
import { readUpload } from '../files.ts';
import { showLatest } from '../paging.ts';
import { FORM_NAMES } from '../wording.ts';
import { FormDialog } from './form-dialog.tsx';
import { MenuItem } from './menu.tsx';

// What a user can do to a bot that is a linked device, beyond chatting.

export type PhoneDialogName = 'settings' | 'form';

const RULES = [
  ['onlyAdminsSend', 'Only admins send messages'],
  ['onlyAdminsEdit', 'Only admins edit the group'],
  ['onlyAdminsAdd', 'Only admins add members'],
  ['needsApproval', 'Admins approve new members'],
] as const;

export function PhoneItems({ chat, onOpen }: { chat: ChatModel; onOpen(name: PhoneDialogName): void }) {
  const { host, target, state } = chat;
  if (!state.thread) return null;
  const { group } = state.thread;
  const { calls, chatSettings, forms } = PLATFORMS[target.platform].capabilities;
  const isRinging = state.recent.findLast(({ call }) => call)?.call?.state === 'ringing';
  const ring = (isVideo: boolean) => () => chat.inThread((id) => host.client('startCall', { id, isVideo }));
  return (
    <>
      {forms && <MenuItem label="View once or status…" onPick={() => onOpen('form')} />}
      {calls && !group && isRinging && (
        <MenuItem label="Hang up" onPick={() => chat.inThread((id) => host.client('hangUp', { id }))} />
      )}
      {calls && !group && !isRinging && (
        <>
          <MenuItem label="Voice call" onPick={ring(false)} />
          <MenuItem label="Video call" onPick={ring(true)} />
        </>
      )}
      {chatSettings && group?.kind !== 'channel' && (
        <MenuItem
          label={group ? 'Group settings…' : 'Disappearing messages…'}
          onPick={() => onOpen('settings')}
        />
      )}
    </>
  );
}

interface Props {
  chat: ChatModel;
  thread: Thread;
  onClose(): void;
}

export function SettingsDialog({ chat, thread: { id, group, settings, description }, onClose }: Props) {
  const shown = {
    disappearing: timerNamed(settings?.disappearingMs ?? 0),
    title: group?.title,
    description: description?.text ?? '',
    ...Object.fromEntries(RULES.map(([name]) => [name, settings?.[name] ?? false])),
  };

  /** Only what was changed is sent, since a member may change some settings and not others. */
  function save(form: FormData) {
    const entered = {
      disappearing: form.get('disappearing') ?? undefined,
      ...(group && {
        title: form.get('title'),
        description: form.get('description'),
        ...Object.fromEntries(RULES.map(([name]) => [name, form.has(name)])),
      }),
    };
    const changed = Object.entries(entered).filter(([name, value]) => value !== Reflect.get(shown, name));
    return chat.host.client('changeSettings', {
      id,
      user: actorOf(chat.state),
      ...Object.fromEntries(changed),
    });
  }

  return (
    <FormDialog
      title={group ? 'Group settings' : 'Disappearing messages'}
      verb="Save"
      onSubmit={save}
      onClose={onClose}
    >
      {group && (
        <>
          <label>
            Title{' '}
            <input name="title" required maxLength={GROUP_LIMITS.titleLength} defaultValue={shown.title} />
          </label>
          <label>
            Description{' '}
            <textarea
              name="description"
              maxLength={GROUP_LIMITS.descriptionLength}
              defaultValue={shown.description}
            />
          </label>
        </>
      )}
      <label>
        Messages disappear after
        <select name="disappearing">
          {TIMERS.map((timer) => (
            <option key={timer} selected={timer === shown.disappearing}>
              {timer}
            </option>
          ))}
        </select>
      </label>
      {group &&
        RULES.map(([name, label]) => (
          <label key={name}>
            <input type="checkbox" name={name} defaultChecked={settings?.[name]} /> {label}
          </label>
        ))}
    </FormDialog>
  );
}

export function SendInFormDialog({ chat, thread: { id }, onClose }: Props) {
  async function send(entered: FormData) {
    const file = entered.get('file') as File;
    const said = {
      id,
      user: actorOf(chat.state),
      text: String(entered.get('text')),
      form: entered.get('form') as Form,
    };
    void showLatest(chat);
    if (file.name === '') return chat.host.client('sendMessage', said);
    const kind = file.type.startsWith('video/')
      ? 'video'
      : file.type.startsWith('audio/')
        ? 'voice'
        : undefined;
    return chat.host.client('sendFile', { ...said, ...(await readUpload(file)), kind });
  }

  return (
    <FormDialog title="View once or status" verb="Send" onSubmit={send} onClose={onClose}>
      <label>
        Send as
        <select name="form">
          {Object.entries(FORM_NAMES).map(([form, name]) => (
            <option key={form} value={form}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label>
        Text <input name="text" />
      </label>
      <label>
        File <input type="file" name="file" accept="image/*,video/*,audio/*" />
      </label>
    </FormDialog>
  );
}
