import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { FileStore } from '../../../gateway/store/file-store.ts';
import { INBOX, makeCore, thrown } from '../../support/core.ts';
import { makeFolder, readAll, ROOT } from '../../support/workspace.ts';

// The folder is as a killed gateway left it. Never write it again: users have folders like it.
const FIXTURE = join(ROOT, 'test/fixtures/format-1');

const open = (folder) => new FileStore(folder, { warn: assert.fail });
const formatOf = (folder) => JSON.parse(readFileSync(join(folder, 'db.json'), 'utf8')).format;
const asStored = ({ state }) => JSON.parse(JSON.stringify(state.snapshot()));
const LATER = { type: 'clock', offsetMs: 7_200_000 };

describe('a data folder in format 1', () => {
  let folder;
  beforeEach(() => {
    folder = makeFolder();
    cpSync(FIXTURE, folder, { recursive: true });
  });

  it('becomes format 2 before its first change is in the journal, and loses nothing in a kill', () => {
    const store = open(folder);
    const before = asStored(store);
    assert.deepEqual(readAll(folder), readAll(FIXTURE));
    store.commit([LATER]);
    assert.equal(formatOf(folder), 2);
    assert.deepEqual(asStored(open(folder)), { ...before, clockOffsetMs: LATER.offsetMs });
    assert.deepEqual(readAll(join(folder, 'media')), readAll(join(FIXTURE, 'media')));
  });

  it('takes no change while it cannot be upgraded', () => {
    const store = open(folder);
    mkdirSync(join(folder, 'db.json.tmp'));
    assert.equal(thrown(() => store.commit([LATER])).code, 'store_unwritable');
    assert.deepEqual(readAll(folder), readAll(FIXTURE));
    rmdirSync(join(folder, 'db.json.tmp'));
    store.commit([LATER]);
    assert.equal(formatOf(folder), 2);
  });

  it('opens whole', () => {
    const store = open(folder);
    const { state, deliveries, say } = makeCore({ store });
    const threads = [...state.threads.values()];
    const [chat, club] = [threads[0], threads.find(({ group }) => group)];
    const [, offer, file] = state.history(chat.id);
    const textsOf = (items) => items.map(({ text }) => text);

    assert.deepEqual(textsOf(state.history(chat.id)), [
      'hello',
      'Tea?',
      '[document: a.txt]',
      'in the journal',
    ]);
    assert.deepEqual(textsOf(state.history(club.id)), ['Ada added shop', '/start']);
    assert.deepEqual(
      [offer.spans, offer.buttons, offer.reactions],
      [
        [{ type: 'bold', offset: 0, length: 4 }],
        [[{ text: 'Yes', data: 'y' }]],
        [{ emoji: '👍', user: 'ada' }],
      ],
    );
    assert.equal(String(store.readFile(file.media.file.id)), 'notes');
    assert.deepEqual([chat.resets, state.clockOffsetMs], [[file.id], 3_600_000]);
    assert.deepEqual(
      state.markers.map(({ kind }) => kind),
      ['reset', 'time-passed', 'gateway-restarted'],
    );
    assert.deepEqual(
      club.group.members.map(({ user }) => user),
      ['ada', 'lin'],
    );
    assert.deepEqual(textsOf(state.transcripts.get('ada').entries), textsOf(state.history(chat.id)));
    assert.deepEqual(
      [...deliveries.pending(INBOX)].map(({ event }) => event.kind),
      ['message', 'membership', 'message', 'message', 'message'],
    );
    const { settings } = JSON.parse(readFileSync(join(FIXTURE, 'db.json'), 'utf8')).state;
    assert.deepEqual(state.settings.get('telegram/shop'), settings[0].value);
    assert.equal(say(chat, 'next').id, 7);
  });
});
