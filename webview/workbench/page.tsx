import { useEffect, useState } from 'preact/hooks';
import { ProblemBanner } from '../components/banners.tsx';
import { useDoubleClickGuard } from '../components/double-clicks.ts';
import { Icon, IconButton } from '../components/icon.tsx';
import { Menu, MenuItem } from '../components/menu.tsx';
import { useChanges } from '../components/use-changes.ts';
import { nameAmong } from '../wording.ts';
import { memory } from './host.ts';
import { Inspector } from './inspector.tsx';
import { Search } from './search.tsx';
import { Sidebar } from './sidebar.tsx';
import { Stage } from './stage.tsx';
import { useLive } from './use-live.ts';
import type { Workbench } from './workbench.ts';

const NO_BOTS = { message: 'There are no bots.', fix: 'Add one to threadlab.json.' };
const ROOMY = '(width >= 1100px)';
const MAX_OFFERED_USERS = 15;

export function Page({ bench }: { bench: Workbench }) {
  useChanges(bench);
  const guardClick = useDoubleClickGuard(() => bench.set({ focusRequest: {} }));
  const [isSearching, setSearching] = useState(false);
  const [isInspecting, toggleInspector] = useInspector();
  const { answer: { checks = [] } = {} } = useLive(
    bench.host,
    () => bench.client('listChecks', {}),
    ({ type }) => type === 'check',
  );
  const { panes, isDrawerOpen, isLoaded, gatewayProblem, actionProblem } = bench.state;
  const { inbox, overview } = bench;
  const { unread } = bench.counts;

  useEffect(() => void (document.title = `${unread > 0 ? `(${unread}) ` : ''}Threadlab`), [unread]);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setSearching(true);
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);

  if (panes.length === 0) {
    const problem = gatewayProblem ?? overview.configProblem ?? (isLoaded ? NO_BOTS : undefined);
    return (
      <main class="waiting-page">
        <h1>
          <Brand />
        </h1>
        {problem ? <ProblemBanner problem={problem} /> : <p role="status">Connecting to the gateway…</p>}
      </main>
    );
  }

  const hasChat = bench.shownChats.length > 0;
  const running = checks.find(({ state }) => state === 'running');
  const canCheck = overview.bots.some(({ name, managed }) => managed && name === inbox?.bot);
  return (
    <div class={`workbench${isDrawerOpen ? ' has-drawer' : ''}`} onClickCapture={guardClick}>
      <header class="top-bar">
        <IconButton
          class="quiet drawer-button"
          icon="sidebar"
          label="Sidebar"
          aria-expanded={isDrawerOpen}
          onClick={() => bench.set({ isDrawerOpen: !isDrawerOpen })}
        />
        <Brand />
        <button
          class="secondary search-button"
          aria-label="Search history"
          aria-keyshortcuts="Control+K Meta+K"
          onClick={() => setSearching(true)}
        >
          <Icon name="search" /> <span>Search history</span>
          <kbd aria-hidden="true" data-keys={navigator.platform.startsWith('Mac') ? '⌘ K' : 'Ctrl K'} />
        </button>
        <BesideMenu bench={bench} />
        <IconButton
          icon="traffic"
          label="Inspector"
          disabled={!hasChat}
          aria-expanded={hasChat && isInspecting}
          onClick={toggleInspector}
        />
        {running ? (
          <button
            class="check-button"
            onClick={() => bench.show({ kind: 'check', bot: running.bot, platform: running.platform })}
          >
            <span class="spinner" /> <span>Checking…</span>
          </button>
        ) : (
          <button
            class="check-button"
            data-once
            disabled={!canCheck}
            title={canCheck ? 'Explore the bot, and drill it' : 'The check needs a bot that Threadlab starts'}
            onClick={() => void bench.runCheck(inbox!)}
          >
            <Icon name="shield" /> <span>Run check</span>
          </button>
        )}
      </header>
      <Sidebar bench={bench} checks={checks} />
      <div class="backdrop" onClick={() => bench.set({ isDrawerOpen: false })} />
      <div class="middle">
        {/* A chat tells of a gateway that is gone by itself. */}
        {gatewayProblem && !hasChat && <ProblemBanner problem={gatewayProblem} />}
        {overview.configProblem && <ProblemBanner problem={overview.configProblem} />}
        {actionProblem && (
          <ProblemBanner problem={actionProblem}>
            <IconButton
              icon="close"
              label="Dismiss"
              onClick={() => bench.set({ actionProblem: undefined, focusRequest: {} })}
            />
          </ProblemBanner>
        )}
        <div class={`desk${panes.length > 1 ? ' split' : ''}`}>
          <Stage bench={bench} checks={checks} />
          {isInspecting && hasChat && <Inspector bench={bench} chat={bench.chat!} />}
        </div>
      </div>
      {isSearching && <Search bench={bench} onClose={() => setSearching(false)} />}
    </div>
  );
}

/** A roomy window remembers whether the inspector is open, and a narrower one shows it only on request. */
function useInspector(): [isOpen: boolean, toggle: () => void] {
  const isUsual = () => matchMedia(ROOMY).matches && memory.get('inspector') !== false;
  const [isOpen, setOpen] = useState(isUsual);
  useEffect(() => {
    const [width, reset] = [matchMedia(ROOMY), () => setOpen(isUsual())];
    width.addEventListener('change', reset);
    return () => width.removeEventListener('change', reset);
  }, []);
  function toggle() {
    if (matchMedia(ROOMY).matches) memory.update('inspector', !isOpen);
    setOpen(!isOpen);
  }
  return [isOpen, toggle];
}

const Brand = () => (
  <span class="brand">
    <Icon name="chat" /> <span>Threadlab</span>
  </span>
);

function BesideMenu({ bench }: { bench: Workbench }) {
  const { inbox, overview } = bench;
  const others = overview.users
    .filter(
      ({ key, isConfigured }) =>
        inbox && isConfigured && !bench.isShown({ kind: 'chat', ...inbox, user: key }),
    )
    .slice(0, MAX_OFFERED_USERS);
  if (!inbox || others.length === 0) return null;
  return (
    <Menu label="Open a chat beside" icon="split">
      {others.map(({ key }) => (
        <MenuItem
          key={key}
          label={nameAmong(overview.users, key)}
          onPick={() => bench.openChat({ ...inbox, user: key }, { isBeside: true })}
        />
      ))}
    </Menu>
  );
}
