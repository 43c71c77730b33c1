import type { Overview } from '../../gateway/api/overview.ts';
import type { BotInfo, ThreadInfo, UserInfo } from '../../gateway/api/schemas.ts';
import type { KeptTranscript } from '../../gateway/library/reader/schema.ts';
import type { Fault } from '../../gateway/network/faults/schema.ts';
import { privateThreadsOf } from '../../webview/summaries.ts';
import type { Project } from '../project.ts';
import type { WrittenFile } from './written-files.ts';

const SECTIONS = {
  Bots: ({ bots }) => bots.map((bot) => ({ kind: 'bot', bot })),
  Faults: ({ faults }) => faults.map((fault) => ({ kind: 'fault', fault })),
  Groups: ({ threads }) => threads.filter(({ group }) => group).map((thread) => ({ kind: 'thread', thread })),
  Users: ({ users }) => users.map((user) => ({ kind: 'user', user })),
} satisfies Record<Section, (overview: Overview) => Row[]>;

type Section = 'Bots' | 'Faults' | 'Groups' | 'Users';

type Row =
  | { kind: 'project' }
  | { kind: 'section'; name: Section }
  | { kind: 'fault'; fault: Fault }
  | { kind: 'bot'; bot: BotInfo }
  | { kind: 'user'; user: UserInfo }
  | { kind: 'transcript'; user: UserInfo }
  | { kind: 'account'; threads: [ThreadInfo, ...ThreadInfo[]] }
  | { kind: 'thread'; thread: ThreadInfo }
  | { kind: 'store'; bot: BotInfo }
  | { kind: 'kept'; bot: BotInfo; kept: KeptTranscript }
  | { kind: 'copy' }
  | { kind: 'written'; file: WrittenFile }
  | { kind: 'note'; under: string; text: string };

export type TreeNode = Row & { project: Project };

/** A lone project needs no row of its own. */
export function rootsOf(projects: Project[]): TreeNode[] {
  const roots = projects.map((project): TreeNode => ({ kind: 'project', project }));
  return roots.length === 1 ? roots.flatMap(childrenOf) : roots;
}

export function childrenOf(node: TreeNode): TreeNode[] {
  const { project } = node;
  return project.link.state === 'up' ? rowsUnder(node).map((row) => ({ ...row, project })) : [];
}

function rowsUnder(node: TreeNode): Row[] {
  const { overview } = node.project;
  switch (node.kind) {
    case 'project':
      return [
        ...(Object.keys(SECTIONS) as Section[])
          .filter((name) => name === 'Bots' || SECTIONS[name](overview).length > 0)
          .map((name): Row => ({ kind: 'section', name })),
        ...overview.bots.filter(({ hasStore }) => hasStore).map((bot): Row => ({ kind: 'store', bot })),
        ...(overview.bots.some(({ runsInCopy }) => runsInCopy) ? [{ kind: 'copy' } as const] : []),
      ];
    case 'copy':
      return writtenIn(node.project);
    case 'store':
      return keptBy(node.bot, node.project);
    case 'section':
      return SECTIONS[node.name](overview);
    case 'user':
      return recordOf(overview, node.user);
    case 'account':
      return node.threads.map((thread) => ({ kind: 'thread', thread }));
    default:
      return [];
  }
}

function keptBy(bot: BotInfo, { stores }: Project): Row[] {
  const note = (text: string): Row[] => [{ kind: 'note', under: `store/${bot.name}`, text }];
  const reading = stores.byBot.get(bot.name);
  if (!reading) return note('Reading…');
  if ('problem' in reading) return note(`${reading.problem.message} ${reading.problem.fix}`);
  const rows = reading.transcripts.map((kept): Row => ({ kind: 'kept', bot, kept }));
  if (reading.hasMore) return [...rows, ...note('The store may hold more than these.')];
  return rows.length > 0 ? rows : note('It holds no transcript.');
}

function writtenIn({ written: { copy } }: Project): Row[] {
  const note = (text: string): Row[] => [{ kind: 'note', under: 'copy', text }];
  if (!copy) return note('Reading…');
  const rows = copy.written.map((file): Row => ({ kind: 'written', file }));
  if (copy.hasMore) return [...rows, ...note('There are more than these.')];
  return rows.length > 0 ? rows : note('No file has been written.');
}

function recordOf(overview: Overview, user: UserInfo): Row[] {
  const accounts = new Map<string, Row & { kind: 'account' }>();
  for (const thread of privateThreadsOf(overview, user.key)) {
    const account = accounts.get(accountId(thread));
    if (account) account.threads.push(thread);
    else accounts.set(accountId(thread), { kind: 'account', threads: [thread] });
  }
  const hasRecord = accounts.size > 0 || user.transcriptCount > 0;
  return hasRecord ? [{ kind: 'transcript', user }, ...accounts.values()] : [];
}

export const accountId = ({ user, platform, account }: ThreadInfo) =>
  `account/${platform}/${account}/${user}`;
