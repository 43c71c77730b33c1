import { useState } from 'preact/hooks';
import type { Platform, TranscriptEntry } from '../../gateway/core/model.ts';
import { ALL_PLATFORMS } from '../../gateway/platforms/registry.ts';
import { ProblemBanner } from '../components/banners.tsx';
import { Confirm } from '../components/confirm.tsx';
import { Menu, MenuItem } from '../components/menu.tsx';
import { Select, type Option } from '../components/select.tsx';
import { View } from '../components/view.tsx';
import { MOMENT } from '../dates.ts';
import { dotted, slugOf } from '../plain-text.ts';
import { asJson, asMarkdown, speakerOf, summaryOf, type Transcript } from '../transcript-formats.ts';
import { nameAmong, PLATFORM_NAMES } from '../wording.ts';
import { saveText } from './host.ts';
import { useLive } from './use-live.ts';
import type { Workbench } from './workbench.ts';

const PAGE_SIZE = 200;

type Role = TranscriptEntry['role'];

const PLATFORM_OPTIONS: Option<Platform | ''>[] = [
  ['', 'All'],
  ...ALL_PLATFORMS.map(({ id, label }): Option<Platform> => [id, label]),
];
const ROLE_OPTIONS: Option<Role | ''>[] = [
  ['', 'All'],
  ['user', 'user'],
  ['assistant', 'assistant'],
  ['system', 'system'],
];

/** All that one user has said and been told, across bots and platforms. */
export function TranscriptView({ bench, user: key }: { bench: Workbench; user: string }) {
  const [platform, setPlatform] = useState<Platform | ''>('');
  const [role, setRole] = useState<Role | ''>('');
  const [limit, setLimit] = useState(PAGE_SIZE);
  const [isClearing, setClearing] = useState(false);
  const name = nameAmong(bench.overview.users, key);
  const filter = { ...(platform && { platforms: [platform] }), ...(role && { roles: [role] }) };

  async function read(most: number): Promise<Transcript> {
    const { count, ...transcript } = await bench.client('readTranscript', { key, ...filter, limit: most });
    return { key, name, ...transcript, ...((platform || role) && { filter, count }) };
  }
  const { answer: transcript, problem } = useLive(
    bench.host,
    () => read(limit),
    (event) =>
      event.type === 'message' ||
      event.type === 'message-changed' ||
      (event.type === 'transcript' && event.userKey === key),
    [platform, role, limit],
  );
  const save = (extension: string, format: (transcript: Transcript) => string) => () =>
    bench.attempt(async () =>
      saveText(format(await read(Number.MAX_SAFE_INTEGER)), `${slugOf(key)}-transcript.${extension}`),
    );

  const hasEarlier = transcript?.entries.length === limit;
  return (
    <View class="sheet">
      <header>
        <div class="who">
          <h1>
            Transcript of <bdi>{name}</bdi>
          </h1>
          <p>{hasEarlier ? `The newest ${limit} entries` : transcript && summaryOf(transcript)[0]}</p>
        </div>
        <Select
          label="Platform"
          value={platform}
          options={PLATFORM_OPTIONS}
          onPick={(picked) => setPlatform(picked)}
        />
        <Select label="Role" value={role} options={ROLE_OPTIONS} onPick={(picked) => setRole(picked)} />
        <Menu label="More">
          <MenuItem label="Export as JSON" onPick={save('json', asJson)} />
          <MenuItem label="Export as Markdown" onPick={save('md', asMarkdown)} />
          <MenuItem label="Clear…" onPick={() => setClearing(true)} />
        </Menu>
      </header>
      {problem && !bench.state.gatewayProblem && <ProblemBanner problem={problem} />}
      <div class="transcript" role="region" aria-label={`Entries of ${name}`} tabIndex={0}>
        <div>
          {transcript &&
            summaryOf(transcript)
              .slice(1)
              .map((gap) => (
                <p key={gap} class="hint">
                  {gap}
                </p>
              ))}
          {hasEarlier && (
            <button class="secondary" onClick={() => setLimit(2 * limit)}>
              Show earlier entries
            </button>
          )}
          <ol>
            {transcript?.entries.map((entry, index) => (
              <li key={index} class={`by-${entry.role}`}>
                <bdi>{speakerOf(entry, name)}</bdi>{' '}
                <small>
                  {dotted(
                    PLATFORM_NAMES[entry.platform as Platform],
                    MOMENT.format(entry.timestamp),
                    entry.isDeleted && 'deleted',
                  )}
                </small>
                <p dir="auto">{entry.text}</p>
              </li>
            ))}
          </ol>
        </div>
      </div>
      {isClearing && (
        <Confirm
          question={`Clear the transcript of ${name}?`}
          verb="Clear"
          onAnswer={(isConfirmed) => {
            setClearing(false);
            if (isConfirmed) void bench.attempt(() => bench.client('clearTranscript', { key }));
          }}
        >
          Their threads are kept. This cannot be undone.
        </Confirm>
      )}
    </View>
  );
}
