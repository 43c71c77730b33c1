import { relative, sep } from 'node:path';
import { z } from 'zod';
import { noDataPattern } from '../bots/save-kill.ts';
import type { BotConfig } from '../config/schema.ts';
import { fail, refuse } from '../core/errors.ts';
import { Unmet } from '../driver/waiter.ts';
import { botStep, defineAction, expectation } from './action.ts';
import { fields, patience } from './fields.ts';
import { ByName, defineRoute, type Services } from './route.ts';

const MAX_FILES_LOOKED_AT = 500;

export const describeBytes = (size: number) =>
  `${size.toLocaleString('en')} ${size === 1 ? 'byte' : 'bytes'}`;

function obstacleOf(bot: BotConfig, { files, supervisor }: Services): string | undefined {
  if (!files.isCopied(bot))
    return `${bot.name} runs on your own files, and a kill in a save would empty one.`;
  const { tree } = supervisor.bot(bot.name);
  if (!tree) return `${bot.name} is not running.`;
  if (!bot.handler && !tree.hasBot)
    return `${bot.name} runs on neither Node nor Python, so its saves cannot be seen.`;
  return undefined;
}

function hasStored(bot: BotConfig, { files, workspace }: Services): boolean {
  const noData = noDataPattern(bot);
  return files
    .describe(MAX_FILES_LOOKED_AT)
    .written.some(
      ({ path, change }) =>
        change !== 'deleted' && !noData.test(relative(workspace.folder, path).replaceAll(sep, '/')),
    );
}

const armSaveKill = defineRoute({
  name: 'armSaveKill',
  method: 'POST',
  path: '/bots/:name/save-kill',
  summary: 'Has a bot killed when it next empties a file of its copy in order to write it again',
  params: ByName,
  apply({ name }, services) {
    const bot = services.workspace.bot(name);
    const obstacle = obstacleOf(bot, services);
    if (obstacle) refuse(obstacle, 'It takes a running Node or Python bot with "files": "copy".');
    services.supervisor.bot(bot.name).saveKill.arm(bot);
  },
});

const endSaveKill = defineRoute({
  name: 'endSaveKill',
  method: 'DELETE',
  path: '/bots/:name/save-kill',
  summary: 'Calls off a kill in a save, and tells what came of it',
  params: ByName,
  output: z.object({
    wasArmed: z.boolean(),
    obstacle: z.string().optional().describe('Why it cannot be armed now.'),
    hasStored: z.boolean().describe('Whether a file of data has been written in the copy, in any way.'),
    emptied: z
      .object({ file: z.string(), path: z.string(), size: z.int().describe('What it held, in bytes.') })
      .optional(),
  }),
  apply({ name }, services) {
    const bot = services.workspace.bot(name);
    const { saveKill } = services.supervisor.bot(bot.name);
    saveKill.disarm();
    const { wasArmed, emptied } = saveKill;
    return { wasArmed, emptied, obstacle: obstacleOf(bot, services), hasStored: hasStored(bot, services) };
  },
});

const arm = botStep({
  name: 'kill while saving',
  fields: fields('The bot is killed when it next empties one of its files in order to write it again.', {}),
  describe: () => 'will kill the bot in its next save',
  perform: (_, { call, bot }) => call(armSaveKill, { name: bot }),
});

const expectWhole = expectation({
  name: 'expect files whole',
  fields: fields('The bot finishes, and "kill while saving" has left no file empty.', patience),
  async perform(step, { waiter, call, bot }) {
    // A bot that works on a schedule never finishes, and has had its time to save all the same.
    const ending = await waiter.forEnd(undefined, step);
    const { wasArmed, emptied } = await call(endSaveKill, { name: bot });
    if (!wasArmed)
      fail(
        'scenario_invalid',
        'No kill was set, so no file was at risk.',
        'Put "kill while saving" before it.',
      );
    const why = emptied
      ? `a kill in the middle of a save left ${emptied.file} empty, which had held ${describeBytes(emptied.size)}`
      : ending === 'crashed' && waiter.explain(ending);
    if (why) throw new Unmet(`Expected ${bot}’s files to be whole, but ${why}.`, 'whole files', why);
  },
});

export const killWhileSaving = defineAction({
  routes: [armSaveKill, endSaveKill],
  steps: [arm, expectWhole],
});
