import { useLayoutEffect, useMemo } from 'preact/hooks';
import type { CheckInfo } from '../../gateway/api/runners.ts';
import type { ChatModel } from '../chat-model.ts';
import { Chat } from '../components/chat.tsx';
import { Icon, IconButton } from '../components/icon.tsx';
import { RecordingView } from '../components/recording.tsx';
import { SideLabel } from '../components/view.tsx';
import { dotted } from '../plain-text.ts';
import { titleOfTarget } from '../summaries.ts';
import { nameAmong, PLATFORM_NAMES } from '../wording.ts';
import { CheckView } from './check.tsx';
import { saveScenario } from './host.ts';
import { keyOf, type Pane } from './panes.ts';
import { TranscriptView } from './transcript.tsx';
import type { Workbench } from './workbench.ts';

interface Props {
  bench: Workbench;
  checks: CheckInfo[];
}

/** One pane, or two side by side. */
export function Stage({ bench, checks }: Props) {
  const { panes, activeIndex, focusRequest } = bench.state;
  useLayoutEffect(() => {
    const pane = document.querySelector<HTMLElement>('.pane.active');
    (pane?.querySelector<HTMLElement>('.composer textarea') ?? pane)?.focus();
  }, [focusRequest]);
  return (
    <div class="stage">
      {panes.map((pane, index) => {
        const title = titleOf(bench, pane);
        const activate = () => bench.activate(index);
        return (
          <div
            key={keyOf(pane)}
            class={`pane${index === activeIndex ? ' active' : ''}`}
            tabIndex={-1}
            onFocusIn={activate}
            onPointerDown={activate}
          >
            {panes.length > 1 && (
              <nav class="pane-bar" aria-label={`${index === 0 ? 'First' : 'Second'} pane`}>
                <bdi>{title}</bdi>
                <IconButton icon="close" label={`Close ${title}`} onClick={() => bench.close(index)} />
              </nav>
            )}
            <SideLabel.Provider value={index > 0 ? title : undefined}>
              <Content bench={bench} checks={checks} pane={pane} />
            </SideLabel.Provider>
          </div>
        );
      })}
    </div>
  );
}

function titleOf({ overview }: Workbench, pane: Pane): string {
  switch (pane.kind) {
    case 'chat':
      return titleOfTarget(overview, pane);
    case 'check':
      return dotted('Check', pane.bot, PLATFORM_NAMES[pane.platform]);
    case 'transcript':
      return dotted('Transcript', nameAmong(overview.users, pane.user));
    case 'finding':
      return 'Finding';
  }
}

function Content({ bench, checks, pane }: Props & { pane: Pane }) {
  switch (pane.kind) {
    case 'chat':
      return <OwnChat chat={bench.chatOf(pane)!} />;
    case 'check': {
      const check = checks.find(({ bot, platform }) => bot === pane.bot && platform === pane.platform);
      return <CheckView bench={bench} subject={pane} check={check} />;
    }
    case 'transcript':
      return <TranscriptView bench={bench} user={pane.user} />;
    case 'finding':
      return (
        <RecordingView recording={pane.recording}>
          <button class="secondary" onClick={() => saveScenario(pane.scenario, pane.recording.title)}>
            <Icon name="save" /> Save as scenario
          </button>
        </RecordingView>
      );
  }
}

/** A chat follows its own model, so the workbench's changes need not redraw it. */
const OwnChat = ({ chat }: { chat: ChatModel }) => useMemo(() => <Chat chat={chat} />, [chat]);
