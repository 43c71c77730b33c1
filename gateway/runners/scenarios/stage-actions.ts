import { ThreadlabError } from '../../core/errors.ts';
import { FaultInput } from '../../testing/faults/schema.ts';
import type { ChatAction } from './chat-actions.ts';
import type { Expectation } from './expectations.ts';
import { Unmet, type Stage } from './stage.ts';
import type { Step, Verb } from './steps.ts';

export type StageAction = Exclude<Verb, ChatAction | Expectation>;

/** A start that fails is the bot's doing, not the scenario's. */
async function starting(stage: Stage, work: Promise<unknown>): Promise<void> {
  await work.catch((error: unknown) => {
    if (!(error instanceof ThreadlabError) || error.problem.code !== 'bot_failed') throw error;
    throw new Unmet(
      `Expected ${stage.bot} to start, but ${error.problem.message}`,
      'a start',
      error.problem.message,
    );
  });
}

/** The steps that open a chat, or act on the bot and its world. */
export const STAGE_ACTIONS: { [Name in StageAction]: (stage: Stage, step: Step<Name>) => Promise<unknown> } =
  {
    async 'new chat'(stage, { as, platform, title }) {
      const chat = (stage.current = await stage.newChat(as, platform));
      if (title !== undefined) stage.giveTitle(chat.id, title, chat.user);
    },

    async 'new group'(stage, { title, users = stage.users, kind, isForum, botIsAdmin }) {
      // A member has the account of their private chat, so that must be the one that later steps use.
      for (const as of users) await stage.chatOf({ as });
      const [creator = '', ...others] = users;
      const {
        bot,
        options: { platform },
      } = stage;
      const group = { bot, platform, title, kind, isForum, botIsAdmin };
      const { threadId } = await stage.client('createGroup', { ...group, users: [creator, ...others] });
      stage.current = stage.giveTitle(threadId, title, creator);
    },

    stop: ({ client, bot: name }, { signal }) => client('stopBot', { name, signal }),
    start: (stage) => starting(stage, stage.client('startBot', { name: stage.bot })),
    restart: (stage, { signal }) => starting(stage, stage.client('restartBot', { name: stage.bot, signal })),
    advance: ({ client }, { by }) => client('advanceClock', { by }),
    disconnect: ({ client, bot: name }, { reason = 'connection-lost' }) =>
      client('disconnectBot', { name, reason }),

    async fault(stage, step) {
      const { do: _, as, in: group, ...fault } = step;
      const scope =
        (as ?? group) === undefined
          ? { platform: stage.options.platform }
          : { threadId: (await stage.chatOf({ as, in: group })).id };
      stage.watch.wasRefused = false;
      const { id } = await stage.client('addFault', FaultInput.parse({ bot: stage.bot, ...scope, ...fault }));
      stage.faultSteps.set(id, step);
    },
    'clear faults'({ client, watch, clearedIdle }, { held }) {
      clearedIdle.push(...watch.idleFaults);
      return client('clearFaults', { held });
    },
  };
