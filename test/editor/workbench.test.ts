import { keepForSuite, skipAfterFailure } from '../support/cleanup.ts';
import { breakThings } from './workbench/break-things.ts';
import { browse } from './workbench/browse.ts';
import { debug } from './workbench/debug.ts';
import { inspect } from './workbench/inspect.ts';
import { openScene } from './workbench/scene.ts';
import { shareWithAnotherWindow, start } from './workbench/start.ts';
import { store } from './workbench/store.ts';
import { testExplorer } from './workbench/test-explorer.ts';

// A window is slow to open, so these share one, and each part goes on from the one before.
describe('a multi-root workspace in a remote window', () => {
  skipAfterFailure();
  const scene = {};
  keepForSuite(async () => Object.assign(scene, await openScene()));

  describe('Start', () => start(scene));
  describe('Browse', () => browse(scene));
  describe('Break things', () => breakThings(scene));
  describe('Inspect', () => inspect(scene));
  describe('Debug', () => debug(scene));
  describe('Test', () => testExplorer(scene));
  store(scene);
  describe('Start, in a second window', () => shareWithAnotherWindow(scene));
});
