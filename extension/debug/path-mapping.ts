import { mkdirSync } from 'node:fs';
import { parse } from 'node:path';
import { baseOf, pathIn, stableHome } from '../../gateway/bots/copy/places.ts';
import type { Project } from '../project.ts';

/** How a debugger gets from the owner's files, which hold the breakpoints, to the copies that run. */
export interface PathMapping {
  localRoot: string;
  remoteRoot: string;
}

function mappingTo(base: string, folder: string): PathMapping {
  const { root } = parse(folder);
  return { localRoot: root, remoteRoot: pathIn(base, root) };
}

/** Gives nothing for a bot that runs in place. */
export async function mappingOfBot(project: Project, name: string): Promise<PathMapping | undefined> {
  const [{ bots }, { base }] = await Promise.all([
    project.client('listBots', {}),
    project.client('getCopy', {}),
  ]);
  return base && bots.find((bot) => bot.name === name)?.runsInCopy
    ? mappingTo(base, project.folder)
    : undefined;
}

/** A session has one mapping, so there is none only if every bot runs in place. */
export function mappingOfTests({ folder, overview: { bots } }: Project): PathMapping | undefined {
  const managed = bots.filter((bot) => bot.managed);
  if (managed.length > 0 && !managed.some((bot) => bot.runsInCopy)) return undefined;
  const home = stableHome(folder, 'debug');
  mkdirSync(home, { recursive: true, mode: 0o700 });
  return mappingTo(baseOf(home), folder);
}
