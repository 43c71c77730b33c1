import { isAdmin, memberOf } from '../../gateway/core/membership.ts';
import type { Message } from '../../gateway/core/message.ts';
import { deleteMessage, react, redeliver, showCalls } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf, isOwn } from '../chat-state.ts';
import { askToRewind } from '../rewinding.ts';
import { Menu, MenuItem } from './menu.tsx';

/** Every platform allows these. */
const REACTIONS = ['👍', '👎', '❤️', '🔥', '🎉', '👀'];

/** Platforms differ on whether an emoji keeps its variation selector. */
const bare = (emoji: string) => emoji.replaceAll('\uFE0F', '');

interface Props {
  chat: ChatModel;
  message: Message;
}

export const MessageMenu = (props: Props) => (
  <Menu label="Actions">
    <Items {...props} />
  </Menu>
);

/** They are drawn when the menu opens, so they follow the chat's state as it is then. */
function Items({ chat, message }: Props) {
  const { state } = chat;
  const { media, reactions, role, delivery } = message;
  const actor = actorOf(state);
  const member = state.thread && actor !== undefined ? memberOf(state.thread, actor) : undefined;
  const isMine = isOwn(state, message);
  const isEditable = isMine && (!media || media.file !== undefined || media.url !== undefined);
  const chosen = bare(reactions?.find(({ user }) => user === actor)?.emoji ?? '');

  function compose(changes: { replyTo?: number; editing?: Message }) {
    chat.set({ editing: undefined, ...changes });
    chat.focusComposer();
  }

  const calls = <MenuItem label="Show calls" onPick={() => showCalls(chat, message)} />;
  const rewind = role === 'user' && !message.postId && (
    <MenuItem label="Try again from here" onPick={() => askToRewind(chat, message)} />
  );
  if (message.isDeleted)
    return (
      <>
        {calls}
        {rewind}
      </>
    );

  return (
    <>
      <MenuItem label="Reply" onPick={() => compose({ replyTo: message.id })} />
      {isEditable && <MenuItem label="Edit" onPick={() => compose({ editing: message })} />}
      {(isMine || !member || isAdmin(member)) && (
        <MenuItem label="Delete" onPick={() => deleteMessage(chat, message).then(chat.focusComposer)} />
      )}
      <div role="group" aria-label="React">
        {REACTIONS.map((emoji) => (
          <MenuItem
            key={emoji}
            label={emoji}
            isChecked={bare(emoji) === chosen}
            onPick={() => react(chat, message, bare(emoji) === chosen ? undefined : emoji)}
          />
        ))}
      </div>
      <MenuItem label="Forward…" onPick={() => chat.set({ forwarding: message })} />
      {calls}
      {role === 'user' && (delivery === 'delivered' || delivery === 'read') && (
        <MenuItem label="Redeliver" onPick={() => redeliver(chat, message)} />
      )}
      {rewind}
    </>
  );
}
