import type { CheckReport, CheckSubject } from '../../gateway/api/runners.ts';
import { ALL_PLATFORMS } from '../../gateway/platforms/registry.ts';
import type { ChatTarget } from '../chat-target.ts';

/** What one side of the workbench shows. */
export type Pane =
  | ({ kind: 'chat' } & ChatTarget)
  | ({ kind: 'check' } & CheckSubject)
  | { kind: 'transcript'; user: string }
  | ({ kind: 'finding' } & CheckReport['findings'][number]);

function partsOf(pane: Pane): (string | undefined)[] {
  switch (pane.kind) {
    case 'chat':
      return [pane.bot, pane.platform, pane.user, pane.groupId];
    case 'check':
      return [pane.bot, pane.platform];
    case 'transcript':
      return [pane.user];
    case 'finding':
      return [];
  }
}

/** Such as "chat=shop/telegram/ada". No two panes have the same. */
export const keyOf = (pane: Pane) =>
  `${pane.kind}=${partsOf(pane)
    .flatMap((part) => (part === undefined ? [] : encodeURIComponent(part)))
    .join('/')}`;

/** The address says what is open, so it survives a reload and opens the same in another tab. A finding has none. */
export const fragmentOf = (panes: Pane[]) =>
  `#${panes
    .filter(({ kind }) => kind !== 'finding')
    .map(keyOf)
    .join('&')}`;

export function panesIn(fragment: string): Pane[] {
  const panes = [...new URLSearchParams(fragment.slice(1))].flatMap(([kind, path]): Pane[] => {
    if (kind === 'transcript') return path ? [{ kind, user: path }] : [];
    const [bot, platformId, user, groupId] = path.split('/');
    const platform = ALL_PLATFORMS.find(({ id }) => id === platformId)?.id;
    if (!bot || !platform) return [];
    if (kind === 'check') return [{ kind, bot, platform }];
    return kind === 'chat' && user ? [{ kind, bot, platform, user, groupId }] : [];
  });
  return [...new Map(panes.map((pane) => [keyOf(pane), pane])).values()].slice(0, 2);
}
