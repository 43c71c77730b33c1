import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { z } from 'zod';
import { Snapshot } from '../../../gateway/core/changes.ts';
import { eraseUser } from '../../../gateway/core/erasure.ts';
import { isUserKey, UserKey, withoutUser } from '../../../gateway/core/user-key.ts';
import { FileStore } from '../../../gateway/store/file-store.ts';
import { INBOX, makeCore } from '../../support/core.ts';
import { makeFolder, readAll } from '../../support/workspace.ts';

const [THEY, OTHER] = ['quentin', 'lin'];
const POLL = {
  question: 'Tea?',
  isAnonymous: false,
  allowsMultiple: false,
  allowsRevoting: true,
  isClosed: false,
};

function makeGroup(core, users) {
  return core.groups.create(INBOX, { title: 'Club', kind: 'supergroup', users, bot: { status: 'member' } });
}

/** Plays lines such as "lin: hello" in a group, erases a user, and gives the bot's messages that stay. */
function leftOf(lines) {
  const core = makeCore();
  const group = makeGroup(core, [THEY, OTHER]);
  for (const [who, text] of lines.map((line) => line.split(': '))) {
    if (who === 'bot') core.answer(group, text);
    else if (text === 'unheard')
      core.threads.amend(core.speakers.say(group, who, { text }), { delivery: 'withheld' });
    else core.speakers.say(group, who, { text });
  }
  eraseUser(core.ledger, THEY);
  return core.state
    .history(group.id)
    .filter(({ role }) => role === 'assistant')
    .map(({ text }) => text);
}

describe('erasing a user', () => {
  it('takes the bot’s answers to them in a group, and leaves those to others', () => {
    assert.deepEqual(
      leftOf(['lin: a', 'bot: one', 'quentin: b', 'bot: two', 'bot: three', 'lin: c', 'bot: four']),
      ['one', 'four'],
    );
  });

  it('tells the answers to a backlog apart by their words', () => {
    assert.deepEqual(leftOf(['quentin: red', 'lin: blue', 'bot: Got RED', 'bot: Got BLUE']), ['Got BLUE']);
  });

  it('takes a later message that repeats their words, unless others used them too', () => {
    const notes = ['quentin: /note my pin is 4711 today', 'quentin: good morning', 'bot: Noted'];
    const later = ['lin: good morning', 'bot: Good morning', 'lin: /list', 'bot: 1. My PIN is 4711…'];
    assert.deepEqual(leftOf([...notes, ...later]), ['Good morning']);
  });

  it('goes by what the bot heard, and not by what privacy mode withheld', () => {
    const lines = ['quentin: /a', 'lin: unheard', 'bot: one', 'lin: /b', 'quentin: unheard', 'bot: two'];
    assert.deepEqual(leftOf(lines), ['two']);
  });

  it('follows a schema that it has never seen', () => {
    const Gift = z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('gift'), to: UserKey.describe('Who gets it.').optional() }),
      z.object({ kind: z.literal('letter'), to: z.string() }),
    ]);
    const Box = z.object({ owner: UserKey, gifts: z.array(Gift), counts: z.record(UserKey, z.int()) });
    const [gift, letter] = ['gift', 'letter'].map((kind) => ({ kind, to: THEY }));
    const box = { owner: OTHER, gifts: [gift, letter], counts: { [THEY]: 1, [OTHER]: 2 } };
    assert.deepEqual(withoutUser(Box, box, THEY), { owner: OTHER, gifts: [letter], counts: { [OTHER]: 2 } });
    assert.equal(withoutUser(Box, box, OTHER), undefined);
  });

  it('finds UserKey on every stored string whose name speaks of a user', () => {
    const unmarked = [];
    z.toJSONSchema(Snapshot, {
      override({ zodSchema, path }) {
        const name = path.findLast((part) => typeof part === 'string' && !/^(items|anyOf)$/.test(part));
        if (
          zodSchema.type === 'string' &&
          /users?(key)?$|^(by|members?|voters?)$/i.test(name) &&
          !isUserKey(zodSchema)
        )
          unmarked.push(path.join('.'));
      },
    });
    assert.deepEqual(unmarked, []);
  });

  it('leaves neither their key nor their words on disk, whatever they did', () => {
    const step = fc.record({
      deed: fc.constantFrom(...Object.keys(DEEDS)),
      user: fc.constantFrom(THEY, OTHER),
      place: fc.constantFrom('own', 'club', 'theirs', 'alone'),
      isAnswered: fc.boolean(),
    });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 30, size: 'max' }), (steps) => {
        const folder = makeFolder();
        const store = new FileStore(folder, { warn: assert.fail });
        const core = makeCore({ store });
        const othersSaid = play(core, steps);
        eraseUser(core.ledger, THEY);
        const onDisk = Object.values(readAll(folder)).join();
        store.close();

        assert.doesNotMatch(onDisk, /quentin|secret/i);
        const reopened = new FileStore(folder, { warn: assert.fail });
        const texts = Array.from(reopened.state.allMessages(), ({ text }) => text);
        reopened.close();
        for (const { text } of othersSaid) assert.ok(texts.includes(text), text);
      }),
      { numRuns: 40 },
    );
  });
});

const DEEDS = {
  say: ({ speakers }, { thread, user, text }) => speakers.say(thread, user, { text }),
  file({ speakers, ledger }, { thread, user, text }) {
    const file = { id: ledger.store.saveFile(Buffer.from(text)), size: text.length };
    return speakers.say(thread, user, { text, media: { kind: 'document', file } });
  },
  edit(core, context) {
    const message = DEEDS.say(core, context);
    core.act('editMessage', context.thread, context.user, message, { text: `${context.text} again` });
    return message;
  },
  delete(core, context) {
    const message = DEEDS.say(core, context);
    core.act('deleteMessage', context.thread, context.user, message);
    return message;
  },
  react: ({ act }, { thread, user, menu }) => act('react', thread, user, menu, { emoji: '👍' }),
  vote: ({ act }, { thread, user, menu }) => act('vote', thread, user, menu, { options: [0] }),
  press: ({ act }, { thread, user, menu }) => act('pressButton', thread, user, menu, { button: 'Go' }),
  rejoin({ groups }, { thread, user }) {
    if (!thread.group) return;
    groups.leave(thread, user);
    groups.setMembership(thread, user, { status: 'member' }, thread.user);
  },
};

/** The bot echoes without saying to whom, at once or after later steps. Gives what the other user said. */
function play(core, steps) {
  const groups = {
    club: makeGroup(core, [OTHER, THEY]),
    theirs: makeGroup(core, [THEY, OTHER]),
    alone: makeGroup(core, [THEY]),
  };
  const own = { [THEY]: core.threads.mint(INBOX, THEY), [OTHER]: core.threads.mint(INBOX, OTHER) };
  const menus = new Map();
  for (const thread of [...Object.values(groups), ...Object.values(own)]) {
    const poll = { ...POLL, options: [{ text: 'Yes', voters: [] }] };
    if (thread.group?.members.length > 1) core.speakers.say(thread, OTHER, { text: '/menu' });
    const buttons = [[{ text: 'Go', data: 'go' }]];
    menus.set(thread, core.threads.recordOutbound(thread, { author: 'shop', text: 'Menu', poll, buttons }));
  }
  const [unanswered, othersSaid] = [[], []];
  for (const [index, { deed, user, place, isAnswered }] of steps.entries()) {
    const thread = place === 'own' || (place === 'alone' && user === OTHER) ? own[user] : groups[place];
    const text = `${user === THEY ? 'secret' : 'public'}no${index}`;
    const message = DEEDS[deed](core, { thread, user, text, menu: menus.get(thread) });
    if (message) unanswered.push([thread, message]);
    if (message && user === OTHER) othersSaid.push(message);
    for (const [where, said] of isAnswered ? unanswered.splice(0) : [])
      core.answer(where, `Got ${said.text}`);
  }
  return othersSaid;
}
