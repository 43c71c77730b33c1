import { fixture, makeProject, USERS, writeFiles } from './workspace.ts';

const SOURCE = fixture('pizzeria.mjs');

/** A project with a bot that crashes on /order until it is mended. */
export const makePizzeria = (bot = {}, config = {}) =>
  makeProject({
    'threadlab.json': {
      users: USERS,
      bots: [
        { name: 'shop', platforms: ['telegram'], command: 'node bot.mjs', setup: 'node setup.cjs', ...bot },
      ],
      ...config,
    },
    'bot.mjs': SOURCE,
    'setup.cjs': "require('node:fs').writeFileSync('shop.txt', 'Luigi')",
  });

export const mendPizzeria = (folder) =>
  writeFiles(folder, { 'bot.mjs': SOURCE.replace('isFixed = false', 'isFixed = true') });
