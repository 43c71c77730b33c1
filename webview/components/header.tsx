import { useState } from 'preact/hooks';
import { isPresent } from '../../gateway/core/membership.ts';
import { countOf } from '../../gateway/core/wording.ts';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import { setBlocked, upgradeGroup } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { BOT_STATE_NAMES, nameAmong, PLATFORM_NAMES } from '../wording.ts';
import { AccountItems, BusinessDialog, ProfileDialog, type AccountDialogName } from './account.tsx';
import { BreakMenu } from './break-menu.tsx';
import { Confirm } from './confirm.tsx';
import { Icon } from './icon.tsx';
import { Members } from './members.tsx';
import { Menu, MenuItem } from './menu.tsx';
import { PhoneItems, SendInFormDialog, SettingsDialog, type PhoneDialogName } from './phone-features.tsx';
import { RawUpdate } from './raw-update.tsx';

export function Header({ chat }: { chat: ChatModel }) {
  const { thread } = chat.state;
  const { group, isBlocked, id: threadId } = thread ?? {};
  const { saveScenario } = chat.host;
  const [dialog, setDialog] = useState<'clear' | 'members' | 'raw' | PhoneDialogName | AccountDialogName>();

  function closeDialog() {
    setDialog(undefined);
    chat.focusComposer();
  }

  return (
    <header>
      <span class="avatar">
        <Icon name={chat.target.groupId ? 'group' : 'bot'} />
      </span>
      <Parties chat={chat} />
      <div class="actions">
        {!chat.target.groupId && (
          <button
            class="quiet"
            aria-label="New chat"
            title="Start a thread with a fresh account"
            data-once
            onClick={chat.thenFocus(() => chat.newChat())}
          >
            <Icon name="plus" /> <span>New chat</span>
          </button>
        )}
        <button
          class="quiet"
          aria-label="Reset"
          title="End the session and keep the history"
          data-once
          onClick={chat.thenFocus(() => chat.reset())}
        >
          <Icon name="eraser" /> <span>Reset</span>
        </button>
        <BreakMenu chat={chat} />
        <Menu label="More">
          {group ? (
            !group.business && <MenuItem label="Members…" onPick={() => setDialog('members')} />
          ) : (
            <MenuItem
              label={isBlocked ? 'Unblock bot' : 'Block bot'}
              onPick={() => setBlocked(chat, !isBlocked)}
            />
          )}
          <PhoneItems chat={chat} onOpen={setDialog} />
          <AccountItems chat={chat} onOpen={setDialog} />
          {group?.kind === 'group' &&
            !group.business &&
            !group.upgradedTo &&
            PLATFORMS[chat.target.platform].capabilities.groupUpgrades && (
              <MenuItem label="Upgrade to supergroup" onPick={() => upgradeGroup(chat)} />
            )}
          {chat.state.bot?.hasHandler === false && (
            <MenuItem label="Raw update…" onPick={() => setDialog('raw')} />
          )}
          {threadId && (
            <MenuItem
              label="Model and web calls…"
              onPick={() => chat.set({ inspected: { webCallsOf: threadId } })}
            />
          )}
          {saveScenario && threadId && (
            <MenuItem label="Save as scenario…" onPick={() => saveScenario(threadId)} />
          )}
          <MenuItem label="Clear…" onPick={() => setDialog('clear')} />
        </Menu>
      </div>
      {dialog === 'members' && group && <Members chat={chat} group={group} onClose={closeDialog} />}
      {dialog === 'settings' && thread && (
        <SettingsDialog chat={chat} thread={thread} onClose={closeDialog} />
      )}
      {dialog === 'form' && thread && <SendInFormDialog chat={chat} thread={thread} onClose={closeDialog} />}
      {dialog === 'profile' && thread && <ProfileDialog chat={chat} thread={thread} onClose={closeDialog} />}
      {dialog === 'business' && thread && (
        <BusinessDialog chat={chat} thread={thread} onClose={closeDialog} />
      )}
      {dialog === 'raw' && threadId && <RawUpdate chat={chat} threadId={threadId} onClose={closeDialog} />}
      {dialog === 'clear' && (
        <Confirm
          question="Delete this thread’s history?"
          verb="Delete"
          onAnswer={(isConfirmed) => {
            if (isConfirmed) void chat.reset(false);
            closeDialog();
          }}
        >
          This cannot be undone. The user’s transcript is kept.
        </Confirm>
      )}
    </header>
  );
}

function Parties({ chat }: { chat: ChatModel }) {
  const { target, state } = chat;
  const group = state.thread?.group;
  const botState = state.gatewayProblem ? undefined : state.bot?.state;
  const activity = state.activity ?? (chat.isBotWorking ? 'typing' : undefined);
  const presence = activity ? `${activity.replaceAll('_', ' ')}…` : botState && BOT_STATE_NAMES[botState];
  return (
    <div class="who">
      <h1 dir="auto" title={group?.title}>
        {group?.title ?? target.bot}
      </h1>
      <p>
        {presence && (
          <span class={`presence ${botState}`}>{group ? `${target.bot} ${presence}` : presence}</span>
        )}
        {chat.botUsername && (
          <>
            <span class="username">@{chat.botUsername}</span> on{' '}
          </>
        )}
        {PLATFORM_NAMES[target.platform]}
        {group?.business && ', a business chat'}
        {group &&
          !group.business &&
          `, ${countOf([...group.members, group.bot].filter(isPresent).length, group.kind === 'channel' ? 'subscriber' : 'member')}`}
        {group?.username && `, @${group.username}`}
        {!target.groupId && (
          <>
            , as <bdi>{nameAmong(state.users, target.user)}</bdi>
          </>
        )}
        {state.thread?.badge && <bdi>, ✓ {state.thread.badge}</bdi>}
      </p>
    </div>
  );
}
