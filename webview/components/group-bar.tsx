import type { Group } from '../../gateway/core/group.ts';
import { isPresent } from '../../gateway/core/membership.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf, nameOf, topicOf } from '../chat-state.ts';
import { showLatest } from '../paging.ts';
import { Select, type Option } from './select.tsx';

export function GroupBar({ chat, group: { members, topics } }: { chat: ChatModel; group: Group }) {
  const { state } = chat;
  return (
    <div class="group-bar">
      <Select
        label="Speak as"
        value={actorOf(state) ?? ''}
        options={members.filter(isPresent).map(({ user }) => [user, nameOf(state, user)])}
        onPick={(speaker) => chat.speak({ speaker })}
      />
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
