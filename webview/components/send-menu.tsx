import { DICE_SIDES } from '../../gateway/core/dice.ts';
import type { Message } from '../../gateway/core/message.ts';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import { envelopeOf, sendDice } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf, topicOf } from '../chat-state.ts';
import { FormDialog, textIn } from './form-dialog.tsx';
import { Menu, MenuItem } from './menu.tsx';
import { useAnswer } from './use-answer.ts';

// What a user can send besides a text and a plain attachment.

interface Props {
  chat: ChatModel;
  onClose(): void;
}

export function SendMenu({
  chat,
  onSent,
  onPickFile,
}: {
  chat: ChatModel;
  onSent(): void;
  onPickFile(): void;
}) {
  const { polls, unsupportedMessages, dice } = PLATFORMS[chat.target.platform].capabilities;
  return (
    <Menu label="Send something else" icon="plus">
      <MenuItem label="Photo or video as a file…" onPick={onPickFile} />
      {(polls || unsupportedMessages) && (
        <MenuItem label="Poll…" onPick={() => chat.set({ composing: 'poll' })} />
      )}
      <MenuItem label="Forward from someone…" onPick={() => chat.set({ composing: 'forward' })} />
      <MenuItem label="Deep link…" onPick={() => chat.set({ composing: 'link' })} />
      {dice && (
        <div role="group" aria-label="Dice">
          {Array.from(DICE_SIDES.keys(), (emoji) => (
            <MenuItem key={emoji} label={emoji} onPick={() => sendDice(chat, emoji).then(onSent)} />
          ))}
        </div>
      )}
    </Menu>
  );
}

/** The dialog that is open, if any. It stands outside the composer, whose styles are not for it. */
export function SendDialog({ chat, onClose }: Props) {
  const { composing, forwarding } = chat.state;
  function close() {
    chat.set({ composing: undefined, forwarding: undefined });
    onClose();
  }
  if (forwarding) return <ForwardDialog chat={chat} message={forwarding} onClose={close} />;
  const Shown = composing && DIALOGS[composing];
  return Shown ? <Shown chat={chat} onClose={close} /> : null;
}

function PollDialog({ chat, onClose }: Props) {
  function send(form: FormData) {
    const options = textIn(form, 'options').split(/\s*\n\s*/);
    const flags = { isAnonymous: form.has('isAnonymous'), allowsMultiple: form.has('allowsMultiple') };
    const poll = {
      question: textIn(form, 'question'),
      options,
      ...flags,
      correct: textIn(form, 'correct') || undefined,
    };
    return chat.host.client('sendMessage', {
      id: chat.state.threadId ?? '',
      ...envelopeOf(chat.state),
      poll,
    });
  }
  return (
    <FormDialog title="New poll" verb="Send" onSubmit={send} onClose={onClose}>
      <label>
        Question <input name="question" required maxLength={255} />
      </label>
      <label>
        Options, one on each line <textarea name="options" required rows={4} />
      </label>
      <label>
        Right option <input name="correct" placeholder="Only for a quiz" />
      </label>
      <label>
        <input type="checkbox" name="isAnonymous" defaultChecked /> Anonymous
      </label>
      <label>
        <input type="checkbox" name="allowsMultiple" /> Several answers
      </label>
    </FormDialog>
  );
}

function ForwardFromDialog({ chat, onClose }: Props) {
  const { state } = chat;
  function send(form: FormData) {
    const name = textIn(form, 'from');
    const forwardedFrom = state.users.find((user) => user.name === name)?.key ?? name;
    const said = { text: textIn(form, 'text'), forwardedFrom };
    return chat.host.client('sendMessage', { id: state.threadId ?? '', ...envelopeOf(state), ...said });
  }
  return (
    <FormDialog title="Forward from someone" verb="Send" onSubmit={send} onClose={onClose}>
      <label>
        From <input name="from" required maxLength={128} placeholder="A user’s name, or a stranger’s" />
      </label>
      <label>
        What they wrote <textarea name="text" required rows={3} />
      </label>
    </FormDialog>
  );
}

function LinkDialog({ chat, onClose }: Props) {
  const { state, host, target } = chat;
  const open = (form: FormData) =>
    host.client('openLink', { id: state.threadId ?? '', user: actorOf(state), url: textIn(form, 'url') });
  return (
    <FormDialog title="Open a deep link" verb="Open" onSubmit={open} onClose={onClose}>
      <label>
        Link <input name="url" required placeholder={PLATFORMS[target.platform].deepLinks.example} />
      </label>
    </FormDialog>
  );
}

const DIALOGS = { poll: PollDialog, forward: ForwardFromDialog, link: LinkDialog };

/** It offers this chat, the user's groups, and their newest private chat with each bot. */
function ForwardDialog({ chat, message, onClose }: Props & { message: Message }) {
  const { state, host, target } = chat;
  const user = actorOf(state);
  // Without the list, this chat is still offered.
  const { answer } = useAnswer(() => host.client('listThreads', { platform: target.platform, user }));
  const threads = answer?.threads ?? [];
  const others = threads.filter(
    (thread) =>
      thread.id !== state.threadId &&
      (thread.group || thread === threads.find(({ bot, group }) => !group && bot === thread.bot)),
  );
  function forward(form: FormData) {
    const id = textIn(form, 'to');
    const topicId = id === state.threadId ? topicOf(state)?.id : undefined;
    return host.client('forwardMessage', { id, user, messageId: message.id, topicId });
  }
  return (
    <FormDialog title="Forward" verb="Forward" onSubmit={forward} onClose={onClose}>
      <label>
        To
        <select name="to">
          <option value={state.threadId}>This chat</option>
          {others.map(({ id, group, bot }) => (
            <option key={id} value={id}>
              {group?.title ?? bot}
            </option>
          ))}
        </select>
      </label>
    </FormDialog>
  );
}
