import type { Client } from '../../api/client.ts';
import type { Services } from '../../actions/route.ts';
import { isManaged } from '../../bots/supervisor.ts';
import type { BotConfig } from '../../config/schema.ts';
import { parseDuration } from '../../core/duration.ts';
import { fail, refuse, ThreadlabError } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import { readRecording, type Recording } from '../scenarios/export/recording.ts';
import { turnsUpTo } from '../scenarios/export/script.ts';
import type { Turn } from '../scenarios/export/turns.ts';

const MAX_STEPS = 1000;
const MAX_MEDIA_BYTES = 256 * 2 ** 20;

/** What a rewind is going to do. */
export interface Plan {
  recording: Recording;
  /** The bot whose process runs the chat's bot, which is nearly always that one itself. */
  host: BotConfig;
  turns: Turn[];
  notes: string[];
}

export const startsBot = ({ step }: Turn) => step.do === 'start' || step.do === 'restart';
const isAboutProcess = (turn: Turn) => startsBot(turn) || turn.step.do === 'stop';

/** It changes nothing, so whatever it refuses costs the developer nothing. */
export async function planRewind(
  { core, workspace }: Services,
  client: Client,
  threadId: string,
  messageId: number,
): Promise<Plan> {
  workspace.refresh();
  if (workspace.problem) throw new ThreadlabError(workspace.problem);
  const thread = core.threads.get(threadId);
  const history = core.ledger.state.history(threadId);
  const given =
    history.find(({ id }) => id === messageId) ??
    fail('unknown_message', `This thread has no message ${messageId}.`, 'Use an id from its history.');
  if (given.role !== 'user' || given.service || given.postId)
    refuse('That message was not sent by a user.', 'Choose one that was.');
  const chosen = given.isStandIn ? updateBehind(given, history) : given;
  const host = workspace.bot(workspace.bot(thread.bot).runsIn ?? thread.bot);
  workspace.inbox(thread.bot, thread.platform);
  workspace.user(chosen.user ?? thread.user);

  const album = chosen.albumId ? history.filter(({ albumId }) => albumId === chosen.albumId) : [chosen];
  const options = { masked: false, maxMediaBytes: MAX_MEDIA_BYTES, lastNeededId: album.at(-1)!.id };
  const recording = await readRecording(client, threadId, options);
  if (!isManaged(host) && recording.bot.state !== 'running')
    fail('bot_not_managed', `${host.name} is started by hand, and is not connected.`, 'Start it first.');

  const { turns: all, notes } = turnsUpTo(withAnswersBefore(recording, album[0]!), album[0]!.id);
  const kept = all.filter(
    (turn) => turn.step.do !== 'expect exit' && (isManaged(host) || !isAboutProcess(turn)),
  );
  const turns = withRestartsJoined(kept);
  if (turns.length > MAX_STEPS)
    fail(
      'request_too_large',
      `The chat has over ${MAX_STEPS} steps up to there.`,
      'Choose an earlier message.',
    );
  if (turns.some(({ scripts = [] }) => scripts.some((step) => step.do === 'model')))
    notes.push('The model gives the answers that it gave before.');
  const { retention } = workspace.config.transcripts;
  if (host.handler && turns.some(({ step }) => step.do === 'advance' && parseDuration(step.by)! >= retention))
    notes.push('No transcript expires in a replay, so the handler may remember more than it did.');
  return { recording, host, turns, notes };
}

/** A stand-in is no step. The raw update that brought it is recorded right after its stand-ins. */
function updateBehind(standIn: Message, history: readonly Message[]): Message {
  const next = history.find(({ id, isStandIn }) => id > standIn.id && !isStandIn);
  return next?.raw
    ? next
    : refuse('That message came in a raw update to another chat.', 'Choose another message.');
}

/** The message that is tried again gets a fresh answer from the model, since the fix may be in the prompt. */
const withAnswersBefore = (recording: Recording, { timestamp }: Message): Recording => ({
  ...recording,
  answers: recording.answers.filter(({ isScripted, causedAt }) => isScripted || causedAt < timestamp),
});

/** A chat collects a restart for each edit of the bot. With nothing between them, one does as much as all. */
function withRestartsJoined(turns: Turn[]): Turn[] {
  const joined: Turn[] = [];
  for (const turn of turns) {
    const last = joined.at(-1);
    if (!last || !isAboutProcess(last) || !isAboutProcess(turn)) {
      joined.push({ ...turn });
      continue;
    }
    const signal = [turn, last].flatMap(({ step }) => ('signal' in step && step.signal) || [])[0];
    last.step = { do: startsBot(turn) ? 'restart' : 'stop', signal };
    last.answers = [...last.answers, ...turn.answers];
  }
  return joined;
}
