import { createHash } from 'node:crypto';
import type { Child } from 'hono/jsx';
import { describeProblem, type Problem } from '../../core/errors.ts';
import { countOf, printable } from '../../core/wording.ts';
import { describeNotSimulated } from '../../driver/wording.ts';
import { PLATFORMS } from '../../platforms/registry.ts';
import {
  REACHES,
  type BotMap,
  type DrillResult,
  type Finding,
  type Reach,
  type Subject,
} from '../check/report.ts';
import { describeCoverage } from '../check/wording.ts';
import { Chat, Words } from './chat.tsx';
import { MapPicture } from './map.tsx';
import { STYLE } from './style.ts';

export interface Report {
  results: DrillResult[];
  maps: BotMap[];
  unjudged: (Subject & { problem: Problem })[];
  notSimulated: (Subject & { method: string; reason: string })[];
  notAllowed: (Subject & { hosts: string[] })[];
}

/** Where the map's links lead, in place of the page's own sections. */
export interface LiveLinks {
  screen(id: number): string;
  finding(result: DrillResult): string;
}

type Numbered = { number: number; result: DrillResult; finding: Finding };

const WHO_SUFFERS: Record<Reach, string> = {
  everyone: 'Every user suffers',
  user: 'One user suffers for good',
  message: 'One message suffers',
};
const VERDICT_NAMES = { fail: 'failed', warn: 'warned', pass: 'passed', skipped: 'skipped' } as const;
const POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; base-uri 'none'; form-action 'none'`;

const titleOf = ({ bot, platform }: Subject) => `${bot} on ${PLATFORMS[platform].label}`;

function worstFirst(results: DrillResult[]): Numbered[] {
  const rankOf = ({ verdict, finding }: DrillResult) =>
    (verdict === 'fail' ? 0 : REACHES.length) + REACHES.indexOf(finding!.reach);
  return results
    .filter(({ finding }) => finding)
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .map((result, index) => ({ number: index + 1, result, finding: result.finding! }));
}

function headlineOf({ results, unjudged }: Report): string {
  const findings = results.filter(({ finding }) => finding);
  if (findings.length > 0) return countOf(findings.length, 'finding');
  return unjudged.length > 0 || results.length === 0 ? 'Not judged' : 'No findings';
}

const Folded = ({ title, children }: { title: string; children: Child }) => (
  <details>
    <summary>{title}</summary>
    {children}
  </details>
);

function Summary({ report, findings }: { report: Report; findings: Numbered[] }) {
  const { results, maps } = report;
  const sum = (count: (map: BotMap) => number) => maps.reduce((total, map) => total + count(map), 0);
  const figures = [
    ...Object.entries(VERDICT_NAMES).map(([kind, name]) => ({
      kind,
      name,
      count: results.filter(({ verdict }) => verdict === kind).length,
    })),
    { kind: '', name: 'screens', count: sum(({ screens }) => screens.length) },
    { kind: '', name: 'actions tried', count: sum(({ coverage }) => coverage.actions) },
  ];
  const notes = [
    ...report.unjudged.map((each) => `${titleOf(each)} was not judged. ${describeProblem(each.problem)}`),
    ...report.notSimulated.map(describeNotSimulated),
    ...report.notAllowed.map(({ bot, hosts }) => `${bot} was not allowed to connect to ${hosts.join(', ')}.`),
  ];
  return (
    <>
      <dl class="figures">
        {figures.map(({ kind, name, count }) => (
          <div class={count > 0 ? kind : ''}>
            <dt>{name}</dt>
            <dd>{count}</dd>
          </div>
        ))}
      </dl>
      {notes.map((text) => (
        <p class="note">
          <Words text={text} />
        </p>
      ))}
      {findings.length > 1 && (
        <ul class="contents">
          {findings.map(({ number, result }) => (
            <li class={result.verdict}>
              <span class="number">{number}</span>
              <a href={`#finding-${number}`}>
                <Words text={result.reason} max={200} />
              </a>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function MapSection({
  map,
  findings,
  anchorOf,
  links,
}: {
  map: BotMap;
  findings: Numbered[];
  anchorOf(screen: number): string;
  links?: LiveLinks;
}) {
  const marks = findings.map(({ number, result, finding }) => ({
    number,
    verdict: result.verdict,
    reason: result.reason,
    screen: finding.screen,
    href: links?.finding(result) ?? `#finding-${number}`,
  }));
  return (
    <section>
      <h2>
        The map of <Words text={titleOf(map)} />
      </h2>
      <p class="quiet">
        <Words text={describeCoverage(map).join(' ')} />
        {links && <b> Click a screen to open a live chat there.</b>}
      </p>
      <MapPicture map={map} marks={marks} hrefOf={(id) => links?.screen(id) ?? `#${anchorOf(id)}`} />
    </section>
  );
}

function FindingCard({
  number,
  result,
  finding,
  screenHref,
  chatHref,
}: Numbered & { screenHref?: string; chatHref?: string }) {
  const { verdict, id, reason, accepted } = result;
  const { reach, cause, cure, location, conversations, output, timeline, scenario } = finding;
  const moments = timeline.map(({ atMs, who, what }) => `${(atMs / 1000).toFixed(2)} s  ${who}: ${what}`);
  return (
    <article id={`finding-${number}`} class={verdict}>
      <header>
        <span class="number">{number}</span>
        <div>
          <h3>
            <Words text={reason} />
          </h3>
          <p class="quiet">
            <b class="verdict">{accepted ? 'accepted' : VERDICT_NAMES[verdict]}</b> · {id} ·{' '}
            {WHO_SUFFERS[reach]} · <Words text={titleOf(result)} />
            {screenHref && (
              <>
                {' '}
                · <a href={screenHref}>Its screen</a>
              </>
            )}
            {chatHref && (
              <>
                {' '}
                · <a href={chatHref}>Open as a chat</a>
              </>
            )}
          </p>
        </div>
      </header>
      <div class="columns">
        {conversations.length > 0 && (
          <div>
            {conversations.map((each) => (
              <Chat conversation={each} />
            ))}
          </div>
        )}
        <div>
          <dl>
            {location && (
              <>
                <dt>Where</dt>
                <dd>
                  <code>
                    <Words text={`${location.file}:${location.line}`} />
                  </code>
                </dd>
              </>
            )}
            <dt>Likely cause</dt>
            <dd>
              <Words text={cause} />
            </dd>
            <dt>Cure</dt>
            <dd>
              <Words text={cure} />
            </dd>
            {output.length > 0 && (
              <>
                <dt>It printed</dt>
                <dd>
                  <pre>{printable(output.join('\n'))}</pre>
                </dd>
              </>
            )}
          </dl>
          <Folded title="Timeline">
            <pre>{printable(moments.join('\n'))}</pre>
          </Folded>
          <Folded title="A scenario that fails until the cure">
            <pre>{printable(scenario)}</pre>
          </Folded>
        </div>
      </div>
    </article>
  );
}

function ScreenList({
  map,
  anchorOf,
  links,
}: {
  map: BotMap;
  anchorOf(screen: number): string;
  links?: LiveLinks;
}) {
  return (
    <Folded title={`${titleOf(map)}: ${countOf(map.screens.length, 'screen')}`}>
      <ul class="screens">
        {map.screens.map(({ id, text, actions, links: tried }) => (
          <li id={anchorOf(id)}>
            <p>
              <Words text={text} max={500} />
            </p>
            <p class="keys">
              {actions.map((action) => {
                const link = tried.find((each) => each.action === action);
                const words = <Words text={action} max={64} />;
                if (link?.to !== undefined) return <a href={`#${anchorOf(link.to)}`}>{words}</a>;
                return (
                  <span>
                    {words} <small>{link ? 'no message' : 'not tried'}</small>
                  </span>
                );
              })}
            </p>
            {links && <a href={links.screen(id)}>Open a chat here</a>}
          </li>
        ))}
      </ul>
    </Folded>
  );
}

const subjectsOf = ({ maps, results, unjudged }: Report) => [
  ...new Set([...maps, ...results, ...unjudged].map(titleOf)),
];

function Content({ report, links }: { report: Report; links?: LiveLinks }) {
  const { results, maps } = report;
  const findings = worstFirst(results);
  const others = results.filter(({ finding }) => !finding);
  const subjects = subjectsOf(report);
  const anchorIn = (subject: Subject) => (screen: number) =>
    `screen-${subjects.indexOf(titleOf(subject))}-${screen}`;
  const screenHref = ({ result, finding: { screen } }: Numbered) =>
    screen === undefined ? undefined : `#${anchorIn(result)(screen)}`;
  // Where its screens can be opened, the map comes first.
  const summary = <Summary report={report} findings={findings} />;
  return (
    <>
      {!links && summary}
      {maps.map((map) => (
        <MapSection
          map={map}
          findings={findings.filter(({ result }) => titleOf(result) === titleOf(map))}
          anchorOf={anchorIn(map)}
          links={links}
        />
      ))}
      {links && summary}
      {findings.length > 0 && <h2>Findings, worst first</h2>}
      {findings.map((each) => (
        <FindingCard {...each} screenHref={screenHref(each)} chatHref={links?.finding(each.result)} />
      ))}
      {others.length > 0 && <h2>{findings.length > 0 ? 'The other drills' : 'The drills'}</h2>}
      {subjects.map((subject) => {
        const own = others.filter((result) => titleOf(result) === subject);
        return (
          own.length > 0 && (
            <table>
              {subjects.length > 1 && (
                <caption>
                  <Words text={subject} />
                </caption>
              )}
              {own.map(({ id, verdict, reason }) => (
                <tr class={verdict}>
                  <td class="verdict">{VERDICT_NAMES[verdict]}</td>
                  <th scope="row">{id}</th>
                  <td>
                    <Words text={reason} />
                  </td>
                </tr>
              ))}
            </table>
          )
        );
      })}
      {maps.length > 0 && <h2>Every screen</h2>}
      {maps.map((map) => (
        <ScreenList map={map} anchorOf={anchorIn(map)} links={links} />
      ))}
    </>
  );
}

function Page({ report, links }: { report: Report; links?: LiveLinks }) {
  const title = subjectsOf(report).join(', ');
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`Threadlab check: ${title}`}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <main>
          <p class="brand">Threadlab check</p>
          <h1>
            <Words text={title} /> <span class="quiet">{headlineOf(report)}</span>
          </h1>
          <Content report={report} links={links} />
        </main>
      </body>
    </html>
  );
}

/** One page that needs no script and loads nothing. */
export const renderReport = (report: Report, links?: LiveLinks) =>
  `<!doctype html>\n${(<Page report={report} links={links} />)}\n`;

/** The same page's content, without its heading, for another page to hold. */
export const renderContent = (report: Report, links: LiveLinks) =>
  `${(<Content report={report} links={links} />)}`;
