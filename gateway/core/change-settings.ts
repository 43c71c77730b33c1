import { ChatSettings, type SettingsChange } from './chat-settings.ts';
import type { Core } from './core.ts';
import { durationText } from './duration.ts';
import type { Membership } from './group.ts';
import { isAdmin } from './membership.ts';
import type { Thread } from './model.ts';

type Name = keyof SettingsChange;

const letWho = (what: string) => (isLimited: boolean) =>
  `let ${isLimited ? 'only admins' : 'everyone'} ${what}`;

const WORDING: { [Each in Name]-?: (value: NonNullable<SettingsChange[Each]>) => string } = {
  title: (title) => `renamed the group to “${title}”`,
  description: (text) => `${text ? 'changed' : 'removed'} the description`,
  disappearingMs: (ms) =>
    ms ? `made messages disappear after ${durationText(ms)}` : 'turned off disappearing messages',
  onlyAdminsSend: letWho('send messages'),
  onlyAdminsEdit: letWho('edit the group'),
  onlyAdminsAdd: letWho('add members'),
  needsApproval: (isOn) => `turned ${isOn ? 'on' : 'off'} the approval of new members`,
  inviteCode: () => 'reset the invite link',
};

/** Whether someone in a chat may change a setting. */
export function mayChange({ group, settings }: Thread, membership: Membership, name: string): boolean {
  if (!group || isAdmin(membership)) return true;
  const isOpenToAll = group.kind !== 'channel' && !settings?.onlyAdminsEdit;
  return isOpenToAll && ['title', 'description', 'disappearingMs'].includes(name);
}

/** Applies what differs, with a service message for each setting. Without `by`, the bot is doing it. */
export function changeSettings(core: Core, thread: Thread, wanted: SettingsChange, by?: string): void {
  const { ledger, threads, directory, clock } = core;
  for (const name of Object.keys(WORDING) as Name[]) {
    const { group, description, settings } = thread;
    const [value, old] = [
      wanted[name],
      { ...settings, title: group?.title, description: description?.text }[name],
    ];
    // A setting that was never made is the same as one that is off or empty.
    if (value === undefined || value === old || (!value && !old)) continue;
    const change: SettingsChange = { [name]: value };
    const fields: Partial<Thread> =
      change.description !== undefined
        ? { description: { text: change.description, user: by, at: clock.now() } }
        : group && change.title !== undefined
          ? { group: { firstTitle: group.title, ...group, title: change.title } }
          : { settings: { ...settings, ...ChatSettings.parse(change) } };
    ledger.commitAll(threads.sharingAccount(thread).map(({ id }) => ({ type: 'amend-thread', id, fields })));
    const text = `${by === undefined ? thread.bot : directory.nameOf(by)} ${WORDING[name](value as never)}`;
    threads.recordService(thread, { text, service: { kind: 'other' }, change }, by);
    if (by !== undefined) ledger.commitAll(threads.note(thread, { kind: 'settings', user: by, change }));
  }
}
