import assert from 'node:assert/strict';
import { findError } from '../../../gateway/driver/stack.ts';
import { answersTo } from '../../../gateway/runners/explore/answers.ts';
import { movesIn } from '../../../gateway/runners/explore/words.ts';

const labels = (moves) => moves.map(({ label }) => label);

describe('what the check reads in a screen’s words', () => {
  for (const [text, moves] of [
    ['See /orders, or /help.', ['/orders', '/help']],
    ['*.menu* - all commands\n!ping', ['.menu', '!ping']],
    ['/add <amount> [note] - adds one', ['/add', '/add 25 milk']],
    ['For example: /remind 10m tea', ['/remind', '/remind 10m tea']],
    ['Write "book" or "cancel". Reply STOP to leave.', ['book', 'cancel', 'STOP']],
    ['1. Opening hours\n2️⃣ Prices', ['1', '2']],
    ['See https://example.com/shop, notes.txt or /usr/bin. It is 1/2 off and/or free.', []],
  ])
    it(`finds ${JSON.stringify(moves)} in ${JSON.stringify(text)}`, () =>
      assert.deepEqual(labels(movesIn(text)), moves));

  for (const [question, answer] of [
    ['Got your phone number. How old are you?', /^30$/],
    ['Enter the date as DD.MM.YYYY:', /^\d\d\.\d\d\.\d{4}$/],
    ['Введите ваш email:', /@example\.com$/],
    ['Which code? For example: AB-12', /^AB-12$/],
  ])
    it(`answers ${JSON.stringify(question)}`, () => assert.match(labels(answersTo(question))[0], answer));
});

describe('the error in a bot’s output', () => {
  const placeOf = (output) => {
    const { message, location } = findError(output.split('\n'), '/home/ada/shop');
    return [message, `${location?.file}:${location?.line}`];
  };

  it('is at the first of Node’s frames that is the owner’s', () => {
    const output = `Starting\n[bot] GrammyError: refused\n    at call (/home/ada/shop/node_modules/grammy/out/core.js:9:1)\n    at async file:///home/ada/shop/src/my%20bot.mjs:12:3`;
    assert.deepEqual(placeOf(output), ['GrammyError: refused', 'src/my bot.mjs:12']);
  });

  it('is at the last of Python’s', () => {
    const output = `Traceback (most recent call last):\n  File "/home/ada/shop/bot.py", line 3, in main\n    go()\n  File "/home/ada/shop/forms.py", line 8, in go\n    int(x)\n  File "/home/ada/shop/.venv/lib/site-packages/x.py", line 1, in y\nValueError: no`;
    assert.deepEqual(placeOf(output), ['ValueError: no', 'forms.py:8']);
  });

  it('is found in a panic of Go’s', () => {
    const output = `panic: nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/home/ada/shop/main.go:21 +0x1d`;
    assert.deepEqual(placeOf(output), ['panic: nil map', 'main.go:21']);
  });

  it('is not made up from ordinary lines', () =>
    assert.equal(findError(['Listening', '0 errors'], '/'), undefined));
});
