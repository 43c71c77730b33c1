import { stripVTControlCharacters } from 'node:util';

/**
 * The only retries in the editor's tests: how often each gesture may be repeated, and what in the workbench makes it
 * necessary. Each repeat is printed.
 */
const REPEATS = {
  // The palette lists the commands that apply as it opens, and does not add one that applies a moment later.
  command: 2,
  // The workbench drops a click on a row that it is redrawing, and closes that row's menu.
  click: 2,
  press: 2,
  menu: 2,
};

/** How long a gesture that may still be repeated waits for each of its parts. */
const BRIEFLY = { timeout: 8000 };

/** Makes a gesture, and waits for its effect if one is given. The last attempt has the page's whole timeout. */
export async function perform(kind, subject, gesture, effect) {
  for (let repeat = 0; ; repeat++) {
    const isLast = repeat === REPEATS[kind];
    const limit = isLast ? {} : BRIEFLY;
    try {
      await gesture(limit);
      return await effect?.waitFor(limit);
    } catch (error) {
      if (isLast) throw error;
      if (await effect?.isVisible()) return undefined;
      const cause = stripVTControlCharacters(error.message).split('\n').slice(0, 3).join(' ');
      console.log(`RETRY ${repeat + 1} of ${REPEATS[kind]}: ${kind} ${subject}: ${cause}`);
    }
  }
}
