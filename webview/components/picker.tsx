import { useState } from 'preact/hooks';
import type { Overview } from '../../gateway/api/overview.ts';
import { countOf } from '../../gateway/core/wording.ts';
import type { ChatModel } from '../chat-model.ts';
import { targetKey, targetOf, type ChatTarget } from '../chat-target.ts';
import { excerptOf } from '../excerpt.ts';
import { PLATFORM_NAMES } from '../wording.ts';
import { NewGroup } from './new-group.tsx';
import { Select, type Option } from './select.tsx';

interface Props {
  overview: Overview;
  chat: ChatModel;
  onPick(target: ChatTarget): void;
}

/** In a browser, this stands in for the editor's tree and commands. */
export function Picker({ chat, overview: { bots, users, threads }, onPick }: Props) {
  const { target, state, host } = chat;
  const { groupId, ...party } = target;
  const [isCreating, setCreating] = useState(false);
  const people = users.filter(({ isConfigured }) => isConfigured);
  const bot = bots.find(({ name }) => name === target.bot);
  const ownThreads = threads.filter((thread) => targetKey(targetOf(thread)) === targetKey(party));
  const threadOptions = ownThreads.map(({ id, messageCount, lastMessage }): Option => {
    return [
      id,
      `${countOf(messageCount, 'message')}: ${[...(lastMessage ? excerptOf(lastMessage) : '')].slice(0, 30).join('')}`,
    ];
  });
  if (!ownThreads.some(({ id }) => id === state.threadId))
    threadOptions.unshift([state.threadId ?? '', 'New chat']);

  const groups = threads.filter(
    (thread) => thread.group && thread.bot === target.bot && thread.platform === target.platform,
  );
  const groupOptions = groups.map(({ id, group }): Option => [
    id,
    `${group?.title}${group?.upgradedTo ? ' (before its upgrade)' : ''}`,
  ]);
  // A group that was cleared is not listed until it holds a message again.
  if (groupId && !groups.some(({ id }) => id === groupId))
    groupOptions.unshift([groupId, state.thread?.group?.title ?? '…']);

  function pickGroup(id: string) {
    const thread = groups.find((other) => other.id === id);
    onPick(thread ? targetOf(thread) : party);
  }

  function pickBot(name: string) {
    const platforms = bots.find((other) => other.name === name)?.platforms ?? [];
    const platform = platforms.includes(target.platform) ? target.platform : platforms[0];
    if (platform) onPick({ ...party, bot: name, platform });
  }
  const control = (label: string, operation: 'stopBot' | 'restartBot', signal?: 'SIGKILL') => (
    <button
      class="secondary"
      disabled={!bot?.managed || bot.pid === undefined}
      onClick={() => void chat.attempt(() => host.client(operation, { name: target.bot, signal }))}
    >
      {label}
    </button>
  );

  return (
    <nav class="picker" aria-label="Chat picker">
      <Select
        label="Bot"
        value={target.bot}
        options={bots.map(({ name }) => [name, name])}
        onPick={pickBot}
      />
      {bot && bot.platforms.length > 1 && (
        <Select
          label="Platform"
          value={target.platform}
          options={bot.platforms.map((platform) => [platform, PLATFORM_NAMES[platform]])}
          onPick={(platform) => onPick({ ...party, platform })}
        />
      )}
      {groupOptions.length > 0 && (
        <Select
          label="Group"
          value={(groupId && (state.threadId ?? groupId)) ?? ''}
          options={[['', 'None'], ...groupOptions]}
          onPick={pickGroup}
        />
      )}
      {!groupId && (
        <>
          <Select
            label="User"
            value={target.user}
            options={people.map(({ key, name }) => [key, name])}
            onPick={(user) => onPick({ ...party, user })}
          />
          <Select
            label="Thread"
            value={state.threadId ?? ''}
            options={threadOptions}
            onPick={(id) => void chat.open(id)}
          />
        </>
      )}
      {isCreating && (
        <NewGroup
          chat={chat}
          users={people}
          threads={threads}
          onCreated={onPick}
          onClose={() => setCreating(false)}
        />
      )}
      <button class="secondary" onClick={() => setCreating(true)}>
        New group…
      </button>
      <div class="actions">
        {control('Restart', 'restartBot')}
        {control('Crash', 'restartBot', 'SIGKILL')}
        {control('Go offline', 'stopBot')}
      </div>
    </nav>
  );
}
