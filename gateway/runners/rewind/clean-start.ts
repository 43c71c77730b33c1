import type { Services } from '../../actions/route.ts';
import type { Client } from '../../api/client.ts';
import { isManaged } from '../../bots/supervisor.ts';
import { isSealed } from '../../config/schema.ts';
import { countOf } from '../../core/wording.ts';
import { PLATFORMS } from '../../platforms/registry.ts';
import { reopenListedChats } from '../../platforms/shared/listed-chats.ts';
import type { Plan } from './plan.ts';

/** Starts the bot again with nothing left over, as far as that harms nothing of its owner's. `note` hears what is left. */
export async function startClean(
  services: Services,
  client: Client,
  { host, recording }: Plan,
  note: (text: string) => void,
): Promise<void> {
  const { core, workspace, supervisor, files, setups } = services;
  const { thread, groups } = recording;
  const { name } = host;
  const isCopied = files.isCopied(host);
  const neighbours = isCopied ? files.bots.map((bot) => bot.name).filter((other) => other !== name) : [];
  const running = neighbours.filter((other) => supervisor.bot(other).hasProcess);
  const stopped = [...(isManaged(host) ? [name] : []), ...neighbours];
  await Promise.all(stopped.map((each) => supervisor.stop(each, 'SIGTERM')));

  const { cleared } = await client('clearFaults', { bot: thread.bot, held: 'drop' });
  if (cleared > 0)
    note(`${countOf(cleared, 'fault')} that had been set ${cleared > 1 ? 'were' : 'was'} cleared first.`);
  const dropped = await dropBacklog(services, client, thread.bot);
  if (dropped > 0)
    note(
      `${countOf(dropped, 'event')} that ${thread.bot} had yet to confirm ${dropped > 1 ? 'were' : 'was'} dropped.`,
    );
  // A pinned account is the same in the new thread, and so would be its block.
  if (thread.pinned && thread.isBlocked) {
    await client('setBlocked', { id: thread.id, blocked: false });
    await client('purgeQueue', { name: thread.bot });
  }
  const listed = thread.group ? [thread, ...groups].flatMap(({ group }) => group?.listing?.key ?? []) : [];
  reopenListedChats(core, workspace, thread.bot, PLATFORMS[thread.platform], listed);

  if (!isManaged(host))
    return note(`${name} is started by hand, so it was not restarted, and keeps what it has stored.`);
  if (!isCopied)
    note(
      `${name} runs in your own folder, so it keeps its files${host.setup ? ', and "setup" was not run' : ''}.`,
    );
  else if (!isSealed(host) && !host.setup)
    note(
      `${name} keeps what it has stored in a database or another service. A "setup" command can clear that.`,
    );
  if (running.length > 0)
    note(`${running.join(', ')} ${running.length > 1 ? 'share' : 'shares'} the files, and started over too.`);
  // A failure of another bot shows as its own state.
  const startOthers = () => Promise.allSettled(running.map((other) => supervisor.start(other)));
  try {
    if (isCopied) {
      files.reset();
      setups.request(name);
    }
    await supervisor.start(name);
  } finally {
    await startOthers();
  }
}

/** The message that crashed the bot is still in its queue, and would be the first that it gets. */
async function dropBacklog(
  { core, workspace, handlerBots }: Services,
  client: Client,
  bot: string,
): Promise<number> {
  const count = core.deliveries.total(bot);
  const pending = workspace
    .bot(bot)
    .platforms.flatMap((platform) => [...core.deliveries.pending({ bot, platform })]);
  for (const id of new Set(pending.map(({ threadId }) => threadId)))
    handlerBots.stopTurn(core.threads.get(id));
  await client('purgeQueue', { name: bot });
  return count;
}
