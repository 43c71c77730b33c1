import { useEffect, useState } from 'preact/hooks';
import type { Group } from '../../gateway/core/group.ts';
import { isPresent } from '../../gateway/core/membership.ts';
import type { Thread } from '../../gateway/core/model.ts';
import { canSendAs } from '../../gateway/core/sender-chats.ts';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf, topicOf } from '../chat-state.ts';
import { showLatest } from '../paging.ts';
import { nameAmong } from '../wording.ts';
import { Select, type Option } from './select.tsx';

export function GroupBar({ chat, group: { members, topics } }: { chat: ChatModel; group: Group }) {
  const { state } = chat;
  return (
    <div class="group-bar">
      <Select
        label="Speak as"
        value={actorOf(state) ?? ''}
        options={members.filter(isPresent).map(({ user }) => [user, nameAmong(state.users, user)])}
        onPick={(speaker) => chat.speak({ speaker })}
      />
      <SendAs chat={chat} />
      {topics && (
        <Select
          label="Topic"
          value={String(topicOf(state)?.id ?? '')}
          options={[
            ['', 'General'],
            ...topics.map(({ id, name, isClosed }): Option => [
              String(id),
              isClosed ? `${name} (closed)` : name,
            ]),
          ]}
          onPick={(id) => {
            chat.speak({ topicId: id ? Number(id) : undefined });
            void showLatest(chat);
          }}
        />
      )}
    </div>
  );
}

/** It shows only for a speaker who has another name to send under. */
function SendAs({ chat }: { chat: ChatModel }) {
  const { state, host, target } = chat;
  const [user = '', thread] = [actorOf(state), state.thread];
  const [theirs, setTheirs] = useState<Thread[]>([]);
  // The chat works without the list, so a failure only leaves the old one.
  const readTheirs = () =>
    void host.client('listThreads', { bot: target.bot, user }).then(
      ({ threads }) => setTheirs(threads),
      () => {},
    );
  useEffect(() => {
    readTheirs();
    return host.subscribe((event) => event.type === 'thread' && event.thread.group && readTheirs());
  }, [user]);
  if (!thread || !PLATFORMS[target.platform].capabilities.senderChats) return null;
  const chats = [thread, ...theirs.filter(({ id }) => id !== thread.id)].filter((each) =>
    canSendAs(thread, user, each),
  );
  if (chats.length === 0) return null;
  return (
    <Select
      label="Send as"
      value={state.senderChat ?? ''}
      options={[['', 'Themselves'], ...chats.map(({ id, group }): Option => [id, group?.title ?? ''])]}
      onPick={(id) => chat.set({ senderChat: id || undefined })}
    />
  );
}
