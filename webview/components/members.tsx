import { useState } from 'preact/hooks';
import type { Input } from '../../gateway/api/operations.ts';
import type { Group, Membership } from '../../gateway/core/group.ts';
import { isAdmin, isPresent } from '../../gateway/core/membership.ts';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import { joinChat, setMember } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf } from '../chat-state.ts';
import { nameAmong, STATUS_NAMES } from '../wording.ts';
import { ProblemBanner } from './banners.tsx';
import { closeDialog, Dialog } from './dialog.tsx';
import { Select, type Option } from './select.tsx';

type Move = [verb: string, to: Input<'setMember'>['status']];

const ANSWERS: Move[] = [
  ['Approve', 'member'],
  ['Decline', 'left'],
];

/** The gateway decides whether the speaker may make a move, and says why not. */
function movesFor(membership: Membership, isSelf: boolean, mustBeAdmin: boolean): Move[] {
  if (membership.status === 'creator') return [];
  if (mustBeAdmin) return [isPresent(membership) ? ['Remove', 'left'] : ['Add', 'administrator']];
  if (!isPresent(membership)) return [['Add', 'member']];
  return [
    isAdmin(membership) ? ['Demote', 'member'] : ['Promote', 'administrator'],
    [isSelf ? 'Leave' : 'Remove', 'left'],
  ];
}

export function Members({ chat, group, onClose }: { chat: ChatModel; group: Group; onClose(): void }) {
  const { state } = chat;
  const actor = actorOf(state) ?? '';
  const configured = state.users.filter(({ isConfigured }) => isConfigured).map(({ key }) => key);
  const users = new Set([...configured, ...group.members.map(({ user }) => user)]);
  const { invitesOf, capabilities } = PLATFORMS[chat.target.platform];
  const invites = (state.thread && invitesOf?.(state.thread)) ?? [];
  const [link, setLink] = useState('');

  function row(name: string, membership: Membership, user?: string) {
    const isWaiting = group.requests?.some((request) => request.user === user);
    const mustBeAdmin =
      user === undefined && group.kind === 'channel' && capabilities.channels === 'administrator';
    return (
      <li key={user} aria-label={name}>
        <span>
          <bdi>{name}</bdi> <small>{isWaiting ? 'has asked to join' : STATUS_NAMES[membership.status]}</small>
        </span>
        {user !== undefined && !isWaiting && !isPresent(membership) && (
          <button
            class="secondary"
            title="They come of their own accord"
            onClick={() => void joinChat(chat, user, link || undefined)}
          >
            Join
          </button>
        )}
        {(isWaiting ? ANSWERS : movesFor(membership, user === actor, mustBeAdmin)).map(([verb, status]) => (
          <button class="secondary" onClick={() => void setMember(chat, user, status)}>
            {verb}
          </button>
        ))}
      </li>
    );
  }

  return (
    <Dialog label="Members" onClose={onClose}>
      <p>
        <strong>Members.</strong> You act as <bdi>{nameAmong(state.users, actor)}</bdi>.
      </p>
      <ul class="members">
        {Array.from(users, (key) =>
          row(
            nameAmong(state.users, key),
            group.members.find(({ user }) => user === key) ?? { status: 'left' },
            key,
          ),
        )}
        {row(`${chat.target.bot} (bot)`, group.bot)}
      </ul>
      {invites.length > 0 && (
        <p>
          <Select
            label="Join by "
            value={link}
            options={[['', 'No link'], ...invites.map(({ url, name }): Option => [url, name || url])]}
            onPick={setLink}
          />
        </p>
      )}
      {state.actionProblem && <ProblemBanner problem={state.actionProblem} />}
      <div class="actions">
        <button autofocus onClick={closeDialog}>
          Done
        </button>
      </div>
    </Dialog>
  );
}
