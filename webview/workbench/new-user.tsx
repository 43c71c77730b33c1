import { useRef } from 'preact/hooks';
import { ALL_PLATFORMS } from '../../gateway/platforms/registry.ts';
import { FormDialog, textIn } from '../components/form-dialog.tsx';
import { keyFor } from '../plain-text.ts';
import type { Workbench } from './workbench.ts';

export function NewUser({ bench, onClose }: { bench: Workbench; onClose(): void }) {
  const { inbox, overview } = bench;
  const platform = ALL_PLATFORMS.find(({ id }) => id === inbox?.platform);
  const added = useRef<string | undefined>(undefined);

  async function add(form: FormData): Promise<void> {
    const field = (name: string) => textIn(form, name) || undefined;
    const name = textIn(form, 'name');
    const { key } = await bench.client('createUser', {
      key: keyFor(name, overview.users),
      name,
      lastName: field('lastName'),
      username: field('username')?.replace(/^@/, ''),
      language: field('language'),
      ...(platform && { [platform.accounts.setting]: field('account') }),
    });
    added.current = key;
  }

  function close() {
    onClose();
    if (inbox && added.current !== undefined) bench.openChat({ ...inbox, user: added.current });
  }

  return (
    <FormDialog title="Add a user" verb="Add" onSubmit={add} onClose={close}>
      <label>
        Name <input name="name" required autocomplete="off" />
      </label>
      <label>
        Last name <input name="lastName" autocomplete="off" />
      </label>
      <label>
        Username <input name="username" autocomplete="off" />
      </label>
      <label>
        Language <input name="language" placeholder="en" autocomplete="off" />
      </label>
      {platform && (
        <label>
          Account <input name="account" placeholder={`A fixed one on ${platform.label}`} autocomplete="off" />
        </label>
      )}
      <p class="hint">
        Only the name is needed. They are kept with the chats, and threadlab.json is not changed.
      </p>
    </FormDialog>
  );
}
