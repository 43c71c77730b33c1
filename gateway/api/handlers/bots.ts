import { z } from 'zod';
import { ByName, defineRoute, describeBot } from '../../actions/route.ts';
import { maskAll } from '../../core/secrets.ts';
import { canRunSideBySide } from '../../driver/side-by-side.ts';
import { readKeptTranscripts } from '../../library/reader/kept-transcripts.ts';
import { KeptTranscripts } from '../../library/reader/schema.ts';
import { BotInfo } from '../schemas.ts';

export const BOT_ROUTES = [
  defineRoute({
    name: 'listBots',
    method: 'GET',
    path: '/bots',
    summary: 'The configured bots',
    output: z.object({ bots: z.array(BotInfo) }),
    apply: (_, services) => ({
      bots: services.workspace.config.bots.map((bot) => describeBot(services, bot)),
    }),
  }),
  defineRoute({
    name: 'getBotOutput',
    method: 'GET',
    path: '/bots/:name/output',
    summary: 'The last lines of a bot’s current or last run',
    params: ByName,
    output: z.object({ lines: z.array(z.string()) }),
    apply: async ({ name }, { supervisor, workspace }) => ({
      lines: await supervisor.bot(workspace.bot(name).name).readOutput(),
    }),
  }),
  defineRoute({
    name: 'checkSideBySide',
    method: 'GET',
    path: '/bots/:name/side-by-side',
    summary: 'Whether a scenario or a check can run its own copy of a bot while this one runs',
    params: ByName,
    output: z.object({ canRunSideBySide: z.boolean() }),
    apply: ({ name }, { workspace }) => ({
      canRunSideBySide: canRunSideBySide(workspace.bot(name), workspace.folder),
    }),
  }),
  defineRoute({
    name: 'answerBot',
    method: 'POST',
    path: '/bots/:name/input',
    summary: 'Types a line into a bot’s standard input, as the answer to its prompt',
    params: ByName,
    input: z.strictObject({ line: z.string().regex(/^.*$/, 'must be one line') }),
    output: BotInfo,
    apply({ name, line }, services) {
      const config = services.workspace.bot(name);
      services.supervisor.bot(config.name).answer(line);
      return describeBot(services, config);
    },
  }),
  defineRoute({
    name: 'readBotStore',
    method: 'GET',
    path: '/bots/:name/store',
    summary: 'The transcripts that the bot itself keeps in its `store`',
    params: ByName,
    output: KeptTranscripts,
    apply: ({ name }, { workspace, assetFolder }) =>
      readKeptTranscripts(workspace.bot(name), assetFolder).then(maskAll),
  }),
];
