import { fixture } from '../support/workspace.ts';

/** A project whose bot has one fault with a stack and one without. */
export const CAFE = {
  'threadlab.json': JSON.stringify(
    { bots: [{ name: 'cafe', platforms: ['telegram'], command: 'node cafe.mjs' }] },
    null,
    2,
  ),
  'cafe.mjs': fixture('check/cafe.mjs'),
};
