import { useState } from 'preact/hooks';
import type { UserInfo } from '../../gateway/api/schemas.ts';
import { fail } from '../../gateway/core/errors.ts';
import type { Thread } from '../../gateway/core/model.ts';
import type { ChatModel } from '../chat-model.ts';
import type { ChatTarget } from '../chat-target.ts';
import { discussionsFor, GROUP_KINDS } from '../presets.ts';
import { FormDialog } from './form-dialog.tsx';

interface Props {
  chat: ChatModel;
  users: UserInfo[];
  threads: Thread[];
  onCreated(target: ChatTarget): void;
  onClose(): void;
}

export function NewGroup({ chat: { host, target }, users, threads, onCreated, onClose }: Props) {
  const [{ kind, isForum }, setKind] = useState<(typeof GROUP_KINDS)[number]>(GROUP_KINDS[0]);
  const discussions = kind === 'channel' ? discussionsFor(target, threads) : [];

  async function create(form: FormData): Promise<void> {
    const { bot, platform } = target;
    const [creator, ...others] = form.getAll('user').map(String);
    if (creator === undefined) fail('invalid_request', 'A group needs a member.', 'Tick at least one.');
    const { threadId } = await host.client('createGroup', {
      bot,
      platform,
      title: String(form.get('title')),
      users: [creator, ...others],
      kind,
      isForum,
      botIsAdmin: form.has('botIsAdmin'),
      username: String(form.get('username') ?? '').replace(/^@/, '') || undefined,
      discussion: String(form.get('discussion') ?? '') || undefined,
    });
    onCreated({ bot, platform, user: creator, groupId: threadId });
  }

  return (
    <FormDialog title="New group" verb="Create" onSubmit={create} onClose={onClose}>
      <label>
        Title <input name="title" required maxLength={128} />
      </label>
      <label>
        Kind
        <select onChange={({ currentTarget }) => setKind(GROUP_KINDS[currentTarget.selectedIndex]!)}>
          {GROUP_KINDS.map(({ label }) => (
            <option key={label}>{label}</option>
          ))}
        </select>
      </label>
      {kind !== 'group' && (
        <label>
          Username <input name="username" placeholder="Only if it is public" maxLength={33} />
        </label>
      )}
      {discussions.length > 0 && (
        <label>
          Comments in
          <select name="discussion">
            <option value="">None</option>
            {discussions.map(({ id, group }) => (
              <option key={id} value={id}>
                {group?.title}
              </option>
            ))}
          </select>
        </label>
      )}
      <fieldset>
        <legend>Members. The first is its creator.</legend>
        {users.map(({ key, name }) => (
          <label key={key}>
            <input type="checkbox" name="user" value={key} defaultChecked /> {name}
          </label>
        ))}
      </fieldset>
      <label>
        <input
          key={kind === 'channel'}
          type="checkbox"
          name="botIsAdmin"
          defaultChecked={kind === 'channel'}
        />{' '}
        The bot is an administrator
      </label>
    </FormDialog>
  );
}
