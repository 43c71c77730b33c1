import type { BusinessRight } from '../../gateway/core/business.ts';
import type { Thread } from '../../gateway/core/model.ts';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf } from '../chat-state.ts';
import { readUpload } from '../files.ts';
import { FormDialog } from './form-dialog.tsx';
import { MenuItem } from './menu.tsx';

// What a user does with their own account: its profile, its boosts, and letting the bot answer for it.

export type AccountDialogName = 'profile' | 'business';

const RIGHTS: [BusinessRight, label: string][] = [
  ['reply', 'Reply'],
  ['read_messages', 'Mark as read'],
  ['delete_sent_messages', 'Delete its messages'],
  ['delete_all_messages', 'Delete any message'],
  ['edit_name', 'Edit the name'],
  ['edit_bio', 'Edit the bio'],
  ['edit_profile_photo', 'Edit the photo'],
  ['edit_username', 'Edit the username'],
  ['manage_stories', 'Manage stories'],
  ['change_gift_settings', 'Gift settings'],
  ['view_gifts_and_stars', 'View gifts and Stars'],
  ['convert_gifts_to_stars', 'Convert gifts'],
  ['transfer_and_upgrade_gifts', 'Transfer gifts'],
  ['transfer_stars', 'Transfer Stars'],
];

export function AccountItems({ chat, onOpen }: { chat: ChatModel; onOpen(name: AccountDialogName): void }) {
  const { state, host, target } = chat;
  const { profiles, businessAccounts, boosts } = PLATFORMS[target.platform].capabilities;
  const [group, user] = [state.thread?.group, actorOf(state)];
  if (state.bot?.hasHandler !== false) return null;
  if (!group) {
    return (
      <>
        {profiles && <MenuItem label="Profile…" onPick={() => onOpen('profile')} />}
        {businessAccounts && <MenuItem label="Business account…" onPick={() => onOpen('business')} />}
      </>
    );
  }
  const isBoosted = !group.boosts?.some((boost) => boost.user === user);
  const toggle = () => chat.inThread((id) => host.client('setBoost', { id, user, isBoosted }));
  return boosts && group.kind !== 'group' ? (
    <MenuItem label={isBoosted ? 'Boost' : 'Take the boost back'} onPick={toggle} />
  ) : null;
}

interface Props {
  chat: ChatModel;
  thread: Thread;
  onClose(): void;
}

export function ProfileDialog({ chat: { host }, thread: { id }, onClose }: Props) {
  async function save(form: FormData): Promise<void> {
    await host.client('setProfile', { id, bio: String(form.get('bio')) || undefined });
    for (const kind of ['photo', 'audio'] as const) {
      const file = form.get(kind);
      if (file instanceof File && file.name)
        await host.client('setProfile', { id, file: { kind, ...(await readUpload(file)) } });
    }
  }
  return (
    <FormDialog title="Profile" verb="Save" onSubmit={save} onClose={onClose}>
      <label>
        New bio <input name="bio" maxLength={140} />
      </label>
      <label>
        Add a photo <input name="photo" type="file" accept="image/*" />
      </label>
      <label>
        Add music <input name="audio" type="file" accept="audio/*" />
      </label>
    </FormDialog>
  );
}

export function BusinessDialog({ chat, thread, onClose }: Props) {
  const { id, bot, platform, user: owner, connection } = thread;
  async function save(form: FormData): Promise<void> {
    const [isEnabled, customer] = [form.has('isEnabled'), String(form.get('customer'))];
    const rights = RIGHTS.map(([right]) => right).filter((right) => form.has(right));
    const isSame =
      isEnabled === connection?.isEnabled &&
      rights.length === connection.rights.length &&
      rights.every((right) => connection.rights.includes(right));
    if (!isSame) await chat.host.client('connectBusiness', { id, isEnabled, rights });
    if (!customer) return;
    await chat.host.client('openBusinessChat', { bot, platform, owner, customer });
    chat.set({ toast: { text: 'The customer’s chat is listed with the groups.' } });
  }
  return (
    <FormDialog title="Business account" verb="Save" onSubmit={save} onClose={onClose}>
      <label>
        <input type="checkbox" name="isEnabled" defaultChecked={connection?.isEnabled ?? true} /> {bot}{' '}
        answers for this account
      </label>
      <fieldset>
        <legend>It may</legend>
        {RIGHTS.map(([right, label]) => (
          <label key={right}>
            <input type="checkbox" name={right} defaultChecked={connection?.rights.includes(right) ?? true} />{' '}
            {label}
          </label>
        ))}
      </fieldset>
      <label>
        Customer
        <select name="customer">
          <option value="">Open no chat</option>
          {chat.state.users
            .filter(({ key, isConfigured }) => isConfigured && key !== owner)
            .map(({ key, name }) => (
              <option key={key} value={key}>
                {name}
              </option>
            ))}
        </select>
      </label>
    </FormDialog>
  );
}
