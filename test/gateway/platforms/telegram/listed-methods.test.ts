import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { METHODS } from '../../../../gateway/platforms/telegram/methods/index.ts';
import { REAL_METHODS } from '../../../../gateway/platforms/telegram/real-methods.ts';
import { ROOT } from '../../../support/workspace.ts';

/** The server still takes these, though the reference does not list them. */
const UNLISTED =
  'answerCustomQuery sendCustomRequest getChatMembersCount kickChatMember setStickerSetThumb'.split(' ');

describe('the lists of Telegram’s methods', () => {
  const read = (path) => readFileSync(join(ROOT, path), 'utf8');
  const [simulated, rest] = read('docs/telegram.md').split(/^## /m);
  const real = [...REAL_METHODS.values()];
  const listed = real.filter((name) => !UNLISTED.includes(name));
  const namedIn = (text) => {
    const cells = text.match(/^\| `.*? \|/gm).join();
    return real.filter((name) => cells.includes(`\`${name}\``));
  };

  it('know every method of the reference', () => {
    const types = read('node_modules/@grammyjs/types/methods.d.ts');
    const declared = Array.from(types.matchAll(/^ {4}(\w+)\(/gm), ([, name]) => name);
    assert.deepEqual(listed.toSorted(), declared.filter((name) => !UNLISTED.includes(name)).toSorted());
  });

  it('agree with the code in docs/telegram.md', () => {
    assert.deepEqual(
      namedIn(simulated),
      real.filter((name) => METHODS.has(name)),
    );
    assert.deepEqual(
      namedIn(rest),
      real.filter((name) => !METHODS.has(name)),
    );
    const count = listed.filter((name) => METHODS.has(name)).length;
    assert.match(simulated, new RegExp(`${count} of the ${listed.length} methods`));
  });
});
