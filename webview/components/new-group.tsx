import type { UserInfo } from '../../gateway/api/schemas.ts';
import { fail } from '../../gateway/core/errors.ts';
import type { ChatModel } from '../chat-model.ts';
import type { ChatTarget } from '../chat-target.ts';
import { GROUP_KINDS } from '../presets.ts';
import { FormDialog } from './form-dialog.tsx';

interface Props {
  chat: ChatModel;
  users: UserInfo[];
  onCreated(target: ChatTarget): void;
  onClose(): void;
}

export function NewGroup({ chat: { host, target }, users, onCreated, onClose }: Props) {
  async function create(form: FormData): Promise<void> {
    const { bot, platform } = target;
    const [creator, ...others] = form.getAll('user').map(String);
    if (creator === undefined) fail('invalid_request', 'A group needs a member.', 'Tick at least one.');
    const { kind, isForum } = GROUP_KINDS.find(({ label }) => label === form.get('kind')) ?? GROUP_KINDS[0];
    const { threadId } = await host.client('createGroup', {
      bot,
      platform,
      title: String(form.get('title')),
      users: [creator, ...others],
      kind,
      isForum,
      botIsAdmin: form.has('botIsAdmin'),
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
        <select name="kind">
          {GROUP_KINDS.map(({ label }) => (
            <option key={label}>{label}</option>
          ))}
        </select>
      </label>
      <fieldset>
        <legend>Members. The first is its creator.</legend>
        {users.map(({ key, name }) => (
          <label key={key}>
            <input type="checkbox" name="user" value={key} defaultChecked /> {name}
          </label>
        ))}
      </fieldset>
      <label>
        <input type="checkbox" name="botIsAdmin" /> The bot is an administrator
      </label>
    </FormDialog>
  );
}
