import { isManaged } from '../../bots/supervisor.ts';
import type { BotConfig } from '../../config/schema.ts';
import { maskAll } from '../../core/secrets.ts';
import { readKeptTranscripts } from '../../library/reader/kept-transcripts.ts';
import type { BotInfo } from '../schemas.ts';
import type { Handlers, Services } from './services.ts';

export function botHandlers({ core, workspace, supervisor, accessOf, transportOf, assetFolder }: Services) {
  function describe(config: BotConfig): BotInfo {
    const { name, platforms, probe } = config;
    return {
      name,
      platforms,
      probe,
      managed: isManaged(config),
      hasStore: Boolean(config.store),
      hasHandler: config.handler !== undefined,
      transports: Object.fromEntries(
        platforms.map((platform) => [platform, transportOf(config, platform)]).filter(([, known]) => known),
      ),
      isDebugging: supervisor.bot(name).debug !== undefined,
      ...supervisor.status(config),
      queued: platforms.reduce((sum, platform) => sum + core.deliveries.size({ bot: name, platform }), 0),
      ...accessOf(config),
    };
  }
  const describeAfter = (name: string, done: Promise<void>) => done.then(() => describe(workspace.bot(name)));
  return {
    listBots: () => ({ bots: workspace.config.bots.map(describe) }),
    getBotOutput: ({ name }) => ({ lines: supervisor.bot(workspace.bot(name).name).output }),
    readBotStore: ({ name }) => readKeptTranscripts(workspace.bot(name), assetFolder).then(maskAll),
    startBot: ({ name, debug }) => describeAfter(name, supervisor.start(name, debug)),
    stopBot: ({ name, signal, debug }) => describeAfter(name, supervisor.stop(name, signal, debug)),
    restartBot: ({ name, signal, debug }) => describeAfter(name, supervisor.restart(name, signal, debug)),
  } satisfies Partial<Handlers>;
}
