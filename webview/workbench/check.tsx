import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CheckInfo, CheckReport, CheckSubject } from '../../gateway/api/runners.ts';
import { ThreadlabError } from '../../gateway/core/errors.ts';
import { countOf } from '../../gateway/core/wording.ts';
import { ProblemBanner } from '../components/banners.tsx';
import { Icon } from '../components/icon.tsx';
import { View } from '../components/view.tsx';
import { slugOf } from '../plain-text.ts';
import { PLATFORM_NAMES } from '../wording.ts';
import { saveText } from './host.ts';
import { useLive } from './use-live.ts';
import type { Workbench } from './workbench.ts';

const FIGURES = {
  screens: 'screens',
  actions: 'actions tried',
  tries: 'further tries',
  findings: 'findings',
} as const;
const VERDICT_NAMES = { fail: 'failed', warn: 'warned', pass: 'passed', skipped: 'skipped' };

const findingsOf = ({ results }: CheckInfo) =>
  results.filter(({ verdict }) => verdict === 'fail' || verdict === 'warn');

export function describeCheck(check: CheckInfo): string {
  const { state, progress } = check;
  if (state === 'running') return progress ? `running, ${countOf(progress.screens, 'screen')}` : 'running…';
  if (state !== 'finished') return state === 'stopped' ? 'stopped' : 'not judged';
  const { length } = findingsOf(check);
  return length > 0 ? countOf(length, 'finding') : 'no findings';
}

export function CheckMark({ check }: { check: CheckInfo }) {
  const verdicts = findingsOf(check).map(({ verdict }) => verdict);
  const worst = verdicts.includes('fail') ? 'fail' : (verdicts[0] ?? 'pass');
  const tone = { running: 'skipped', stopped: 'skipped', failed: 'fail', finished: worst }[check.state];
  return (
    <span class={`emblem verdict-${tone}`}>
      {check.state === 'running' ? (
        <span class="spinner" />
      ) : (
        <Icon name={tone === 'fail' || tone === 'warn' ? 'warning' : 'shield'} />
      )}
    </span>
  );
}

/** The check of one bot on one platform: its progress, and then its report. */
export function CheckView({
  bench,
  subject,
  check,
}: {
  bench: Workbench;
  subject: CheckSubject;
  check?: CheckInfo;
}) {
  const isRunning = check?.state === 'running';
  const saveReport = ({ id, bot }: CheckInfo) =>
    bench.attempt(async () =>
      saveText((await bench.client('readCheckReport', { id })).page, `${slugOf(bot)}-report.html`),
    );
  return (
    <View class="sheet">
      <header>
        {check && <CheckMark check={check} />}
        <div class="who">
          <h1>
            Check of <bdi>{subject.bot}</bdi>
          </h1>
          <p role="status">
            {PLATFORM_NAMES[subject.platform]} ·{' '}
            {isRunning ? 'running…' : check ? describeCheck(check) : 'not run yet'}
          </p>
        </div>
        {check?.state === 'finished' && (
          <button class="secondary" onClick={() => void saveReport(check)}>
            <Icon name="save" /> Save report
          </button>
        )}
        <button
          key="run"
          data-once
          class="secondary"
          onClick={() =>
            void (isRunning
              ? bench.attempt(() => bench.client('stopCheck', { id: check.id }))
              : bench.runCheck(subject))
          }
        >
          <Icon name={isRunning ? 'stop' : 'play'} /> {isRunning ? 'Stop' : check ? 'Run again' : 'Run'}
        </button>
      </header>
      {check?.state === 'finished' ? (
        <Report key={check.id} bench={bench} check={check} />
      ) : (
        <Progress check={check} />
      )}
    </View>
  );
}

function Progress({ check }: { check?: CheckInfo }) {
  const { state, progress, results = [], problem } = check ?? {};
  return (
    <div class="check-progress" role="region" aria-label="Progress" tabIndex={0}>
      {state === 'running' && <progress aria-label="The check is running" />}
      {problem && <ProblemBanner problem={problem} />}
      <p class="hint">
        The check explores a copy of the bot, takes it through restarts, outages and failures, and says what
        its users would suffer. It takes about a minute, and leaves your chats as they are.
      </p>
      {state && !problem && (
        <dl>
          {Object.entries(FIGURES).map(([figure, name]) => (
            <div key={figure}>
              <dt>{name}</dt>
              <dd>{progress?.[figure as keyof typeof FIGURES] ?? 0}</dd>
            </div>
          ))}
        </dl>
      )}
      <ul>
        {results.map(({ id, verdict, reason }, index) => (
          <li key={index}>
            <b class={`verdict-${verdict}`}>{VERDICT_NAMES[verdict]}</b> <strong>{id}</strong>{' '}
            <bdi>{reason}</bdi>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** The page of `threadlab check --report`, whose screens and findings open beside it. */
function Report({ bench, check: { id, bot, platform } }: { bench: Workbench; check: CheckInfo }) {
  const { answer: report, problem } = useLive(
    bench.host,
    () => bench.client('readCheckReport', { id }),
    () => false,
  );
  const [isWalking, setWalking] = useState(false);
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => report && mount(holder.current!, report), [report?.body]);

  async function openScreen(screen: number) {
    if (isWalking) return;
    setWalking(true);
    await bench.attempt(async () => {
      const { user, threadId, problem: shortfall } = await bench.client('openScreen', { id, screen });
      bench.openChat(
        { bot, platform, user },
        { threadId, isBeside: bench.isActive({ kind: 'check', bot, platform }) },
      );
      if (shortfall) throw new ThreadlabError(shortfall);
    });
    setWalking(false);
  }

  /** No link may change the address, whose fragment says what is open. */
  function follow(event: MouseEvent) {
    const href = (event.composedPath()[0] as Element).closest('a')?.getAttribute('href');
    if (!href) return;
    event.preventDefault();
    const [, kind, number] = /^#open-(\w+)-(\d+)$/.exec(href) ?? [];
    if (kind === 'screen') void openScreen(Number(number));
    else if (kind === 'finding')
      bench.show({ kind, ...report!.findings[Number(number)]! }, { isBeside: true });
    else goTo(holder.current!.shadowRoot!.getElementById(href.slice(1)));
  }

  return (
    <>
      <div class="toast" role="status">
        {isWalking && <p>Taking a new chat to that screen…</p>}
      </div>
      {problem && !report && <ProblemBanner problem={problem} />}
      <div class="report">
        <div ref={holder} onClick={follow} />
      </div>
    </>
  );
}

/** The gateway has escaped all text in it. A shadow root keeps its styles and the page's apart. */
function mount(holder: HTMLElement, { body, style }: CheckReport): void {
  const root = holder.shadowRoot ?? holder.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(style);
  root.adoptedStyleSheets = [sheet];
  root.innerHTML = body;
}

function goTo(target: HTMLElement | null): void {
  if (!target) return;
  target.closest('details')?.setAttribute('open', '');
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}
