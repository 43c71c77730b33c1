import type { ComponentChildren, TargetedKeyboardEvent } from 'preact';
import { useState } from 'preact/hooks';
import type { CheckInfo } from '../../gateway/api/runners.ts';
import type { BotInfo, ThreadInfo, UserInfo } from '../../gateway/api/schemas.ts';
import { problemOf } from '../../gateway/core/errors.ts';
import { countOf } from '../../gateway/core/wording.ts';
import { Icon, IconButton } from '../components/icon.tsx';
import { Menu, MenuItem } from '../components/menu.tsx';
import { NewGroup } from '../components/new-group.tsx';
import { dotted, previewOf } from '../plain-text.ts';
import { groupPlatformsOf } from '../presets.ts';
import { describeBotState, isUp, notesOn, privateThreadsOf, tally } from '../summaries.ts';
import { nameAmong, PLATFORM_NAMES } from '../wording.ts';
import { CheckMark, describeCheck } from './check.tsx';
import { NewUser } from './new-user.tsx';
import { Initial, LongList, Row } from './row.tsx';
import type { Placing, Workbench } from './workbench.ts';

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };
const SHOWN_USERS = 30;
const SHOWN_GROUPS = 10;
const SHOWN_THREADS = 4;

export function Sidebar({ bench, checks }: { bench: Workbench; checks: CheckInfo[] }) {
  const [dialog, setDialog] = useState<'user' | 'group'>();
  const { chat, overview } = bench;
  const { bots, users, threads } = overview;
  const groups = threads.filter(({ group }) => group);
  const canAddGroup = bots.some(
    (bot) => bot.name === chat?.target.bot && groupPlatformsOf(bot).includes(chat.target.platform),
  );
  const closeDialog = () => setDialog(undefined);

  function onKeyDown(event: TargetedKeyboardEvent<HTMLElement>) {
    const target = event.target as HTMLElement;
    if (target.closest('[popover]')) return;
    if (event.key === 'Escape') bench.set({ isDrawerOpen: false, focusRequest: {} });
    const rows = [...event.currentTarget.querySelectorAll<HTMLElement>('.row-button')];
    const step = STEPS[event.key];
    if (!step || !rows.includes(target)) return;
    event.preventDefault();
    rows[rows.indexOf(target) + step]?.focus();
  }

  return (
    <>
      <nav class="sidebar" aria-label="Sidebar" onKeyDown={onKeyDown}>
        <Section title="Bots">
          {bots.map((bot) => (
            <BotRow key={bot.name} bench={bench} bot={bot} />
          ))}
        </Section>
        {checks.length > 0 && (
          <Section title="Checks">
            {checks.map((check) => (
              <CheckRow key={check.id} bench={bench} check={check} />
            ))}
          </Section>
        )}
        <Section
          title="Users"
          action={<IconButton icon="plus" label="Add user…" onClick={() => setDialog('user')} />}
        >
          <LongList items={users} pageSize={SHOWN_USERS}>
            {(user) => <UserRows key={user.key} bench={bench} user={user} />}
          </LongList>
        </Section>
        {(canAddGroup || groups.length > 0) && (
          <Section
            title="Groups"
            action={
              canAddGroup && <IconButton icon="plus" label="New group…" onClick={() => setDialog('group')} />
            }
          >
            <LongList items={groups} pageSize={SHOWN_GROUPS}>
              {(thread) => <ThreadRow key={thread.id} bench={bench} thread={thread} />}
            </LongList>
          </Section>
        )}
      </nav>
      {dialog === 'user' && <NewUser bench={bench} onClose={closeDialog} />}
      {dialog === 'group' && chat && (
        <NewGroup
          chat={chat}
          users={users.filter(({ isConfigured }) => isConfigured)}
          threads={threads}
          onCreated={(target) => bench.openChat(target)}
          onClose={() => {
            closeDialog();
            bench.set({ focusRequest: {} });
          }}
        />
      )}
    </>
  );
}

function Section({
  title,
  action,
  children,
}: {
  title: string;
  action?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <div class="section" role="group" aria-label={title}>
      <div class="section-head">
        <span aria-hidden="true">{title}</span>
        {action}
      </div>
      {children}
    </div>
  );
}

function BotRow({ bench, bot }: { bench: Workbench; bot: BotInfo }) {
  const { name, platforms, state, managed } = bot;
  const { inbox } = bench;
  const isKnown = !bench.state.gatewayProblem;
  const isCurrent = inbox?.bot === name;
  const platform = platforms.find((id) => id === inbox?.platform) ?? platforms[0]!;
  const control = (operation: 'startBot' | 'stopBot' | 'restartBot', signal?: 'SIGKILL') => () =>
    void bench.attempt(() =>
      bench.client(operation, { name, signal }).catch((error: unknown) => {
        // A chat with the bot already explains a failed start.
        const isExplained = bench.shownChats.some(({ target }) => target.bot === name);
        if (!isExplained || problemOf(error).code !== 'bot_failed') throw error;
      }),
    );
  return (
    <div class={`bot${isCurrent ? ' current' : ''}`}>
      <Row
        emblem={
          <span class={`emblem state-${isKnown ? state : 'stopped'}`}>
            <Icon name="bot" />
          </span>
        }
        name={name}
        detail={isKnown ? describeBotState(bot) : 'out of reach'}
        isCurrent={isCurrent}
        onOpen={(placing) => bench.openInbox({ bot: name, platform }, placing)}
      >
        {managed && (
          <>
            <IconButton
              data-once
              icon={isUp(bot) ? 'stop' : 'play'}
              label={`${isUp(bot) ? 'Stop' : 'Start'} ${name}`}
              onClick={control(isUp(bot) ? 'stopBot' : 'startBot')}
            />
            <Menu label={`Restart ${name}`} icon="restart">
              <MenuItem label="Restart gracefully" onPick={control('restartBot')} />
              <MenuItem label="Crash and restart" onPick={control('restartBot', 'SIGKILL')} />
            </Menu>
          </>
        )}
      </Row>
      {isCurrent && platforms.length > 1 && (
        <div class="choices" role="group" aria-label="Platform">
          {platforms.map((id) => (
            <button
              key={id}
              aria-pressed={id === platform}
              onClick={() => bench.openInbox({ bot: name, platform: id })}
            >
              {PLATFORM_NAMES[id]}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

function CheckRow({ bench, check }: { bench: Workbench; check: CheckInfo }) {
  const pane = { kind: 'check', bot: check.bot, platform: check.platform } as const;
  return (
    <Row
      emblem={<CheckMark check={check} />}
      name={dotted(check.bot, PLATFORM_NAMES[check.platform])}
      detail={describeCheck(check)}
      isCurrent={bench.isShown(pane)}
      onOpen={(placing) => bench.show(pane, placing)}
    />
  );
}

function UserRows({ bench, user }: { bench: Workbench; user: UserInfo }) {
  const { key, isConfigured, transcriptCount } = user;
  const { inbox, overview, shownChats } = bench;
  const name = nameAmong(overview.users, key);
  const threads = privateThreadsOf(overview, key);
  const transcript = { kind: 'transcript', user: key } as const;
  // The row of a thread takes over once that holds a message.
  const isInNewChat = shownChats.some(
    ({ target, state }) =>
      target.user === key && !target.groupId && !threads.some(({ id }) => id === state.threadId),
  );

  function open(placing?: Placing) {
    if (isConfigured && inbox) bench.openChat({ ...inbox, user: key }, placing);
    else bench.show(transcript, placing);
  }

  return (
    <div class="user" role="group" aria-label={name}>
      <Row
        emblem={<Initial name={user.name} seed={key} />}
        name={name}
        isCurrent={isInNewChat}
        onOpen={open}
      />
      <div class="record">
        <LongList items={threads} pageSize={SHOWN_THREADS}>
          {(thread) => <ThreadRow key={thread.id} bench={bench} thread={thread} />}
        </LongList>
        {transcriptCount > 0 && (
          <Row
            class="minor"
            emblem={<Icon name="book" />}
            name="Transcript"
            note={<small>{countOf(transcriptCount, 'entry', 'entries')}</small>}
            isCurrent={bench.isShown(transcript)}
            onOpen={(placing) => bench.show(transcript, placing)}
          />
        )}
      </div>
    </div>
  );
}

function ThreadRow({ bench, thread }: { bench: Workbench; thread: ThreadInfo }) {
  const { id, bot, platform, group, lastMessage } = thread;
  const { unread, queued } = bench.counts.of(id);
  return (
    <Row
      class={unread > 0 ? 'thread unread' : 'thread'}
      emblem={
        group && (
          <span class="emblem">
            <Icon name="group" />
          </span>
        )
      }
      name={group?.title ?? bot}
      note={
        <>
          <small>{dotted(notesOn(thread), PLATFORM_NAMES[platform])}</small>{' '}
          {queued > 0 && <span class="pill queued">{tally(queued, 'queued')}</span>}{' '}
          {unread > 0 && <span class="pill">{tally(unread, 'unread')}</span>}
        </>
      }
      detail={<bdi>{previewOf(lastMessage)}</bdi>}
      isCurrent={bench.shownChats.some(({ state }) => state.threadId === id)}
      onOpen={(placing) => bench.openThread(thread, placing)}
    />
  );
}
