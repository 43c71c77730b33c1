import type { Input } from '../../gateway/api/operations.ts';
import type { Group, Membership } from '../../gateway/core/group.ts';
import { isAdmin, isPresent } from '../../gateway/core/membership.ts';
import { setMember } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf, nameOf } from '../chat-state.ts';
import { STATUS_NAMES } from '../wording.ts';
import { ProblemBanner } from './banners.tsx';
import { closeDialog, Dialog } from './dialog.tsx';

type Move = [verb: string, to: Input<'setMember'>['status']];

/** The gateway decides whether the speaker may make a move, and says why not. */
function movesFor(membership: Membership, isSelf: boolean): Move[] {
  if (membership.status === 'creator') return [];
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

  const row = (name: string, membership: Membership, user?: string) => (
    <li key={user} aria-label={name}>
      <span>
        <bdi>{name}</bdi> <small>{STATUS_NAMES[membership.status]}</small>
      </span>
      {movesFor(membership, user === actor).map(([verb, status]) => (
        <button class="secondary" onClick={() => void setMember(chat, user, status)}>
          {verb}
        </button>
      ))}
    </li>
  );

  return (
    <Dialog label="Members" onClose={onClose}>
      <p>
        <strong>Members.</strong> You act as <bdi>{nameOf(state, actor)}</bdi>.
      </p>
      <ul class="members">
        {Array.from(users, (key) =>
          row(nameOf(state, key), group.members.find(({ user }) => user === key) ?? { status: 'left' }, key),
        )}
        {row(`${chat.target.bot} (bot)`, group.bot)}
      </ul>
      {state.actionProblem && <ProblemBanner problem={state.actionProblem} />}
      <div class="actions">
        <button autofocus onClick={closeDialog}>
          Done
        </button>
      </div>
    </Dialog>
  );
}
