import assert from 'node:assert/strict';
import { ChatLog } from '../../../../gateway/driver/chat-log.ts';
import { Counterparts } from '../../../../gateway/runners/rewind/counterparts.ts';

const menu = (id, buttons) => ({
  id,
  role: 'assistant',
  text: 'Choose',
  buttons: [buttons.map((each) => each.split('=')).map(([text, data]) => ({ text, data }))],
});

/** The data of the new menu's button that stands for the old menu's second. */
function pressSecond(before, after) {
  const [old, log, counterparts] = [menu(1, before), new ChatLog(), new Counterparts()];
  log.record(menu(2, after));
  counterparts.add([old], new Set([2]));
  const { text: label, data } = old.buttons[0][1];
  return counterparts.buttonFor({ label, data }, old, log)?.button.data;
}

describe('the button that a rewind presses', () => {
  // prettier-ignore
  const CASES = [
    ['the same label, though its data is now another’s', ['Tea=0', 'Cake=1'], ['Cake=0', 'Tea=1'], '0'],
    ['the same place among namesakes', ['Delete=a', 'Delete=b'], ['Delete=x', 'Delete=y'], 'y'],
    ['none of namesakes whose number has changed', ['Delete=a', 'Delete=b'], ['Delete=x'], undefined],
    ['a label that differs by an id', ['Back=a', 'Cancel #41=b'], ['Back=x', 'Cancel #42=y'], 'y'],
    ['the same data under a new label', ['Yes=y', 'Nope=n'], ['Yes=y', 'No=n'], 'n'],
    ['none for another amount', ['1 pizza=a', '2 pizzas=b'], ['1 pizza=x', '3 pizzas=y'], undefined],
    ['the same place among times of day', ['At 9:00=a', 'At 10:00=b'], ['At 9:00=x', 'At 11:00=y'], 'y'],
  ];
  for (const [title, before, after, expected] of CASES)
    it(`is ${title}`, () => assert.equal(pressSecond(before, after), expected));
});
