import type { Step, StepFields } from '../../../actions/index.ts';
import { hasEffect } from '../../../driver/symptoms.ts';
import { fail, Judged, warn } from '../../check/outcome.ts';
import type { Edge } from '../graph.ts';
import { judge } from '../judge.ts';
import { describeMove, say, type Move } from '../move.ts';
import { STAND_IN } from '../screen.ts';
import type { Stage } from '../stage.ts';
import { Lost, type Walker } from '../walker.ts';
import { walkUpTo, type Context, type Try } from './try.ts';

const MAX_EDGES = 2;
const NO_MODEL = 'The bot was not seen to call a model.';

type Script = [what: string, rule: StepFields['model']];

const FAILURES: Script[] = [
  ['its model failed with 500', { status: 500 }],
  ['its model refused with 429', { status: 429, retryAfter: 1 }],
  ['its model’s answer broke off', { breakOff: true }],
];
const ANSWERS: Script[] = [
  [
    'its model answered with 10,000 characters',
    { reply: 'A long answer that goes on and on. '.repeat(286).trim() },
  ],
  [
    'its model answered with unbalanced markup',
    { reply: 'Use snake_case or **bold, as in 2*3 <b and [this `one.' },
  ],
  ['its model answered with nothing', { reply: '' }],
];

/** The first edges of each screen on which the bot called a model. Free text goes first. */
function modelEdges(
  { walk: { graph, unknownText } }: Context,
  test: (edge: Edge) => boolean = () => true,
): Edge[] {
  const edges = graph.sound.filter(
    (edge) =>
      edge.turn!.exchange.hasCalledModel &&
      test(edge) &&
      (edge === unknownText || edge.move.origin !== 'habit'),
  );
  const bestFirst = edges.toSorted((a, b) => Number(b === unknownText) - Number(a === unknownText));
  return bestFirst.filter((edge) => bestFirst.find(({ to }) => to === edge.to) === edge).slice(0, MAX_EDGES);
}

const showsAnswer = ({ turn }: Edge) => STAND_IN.test(turn!.view?.text ?? '');

/** The scripts in turn, since one missing catch fails them all. */
const scripted = (drill: 'model-down' | 'model-answer', edge: Edge, scripts: Script[]) => ({
  isExclusive: true,
  spoils: true,
  async run(stage: Stage) {
    for (const [what, rule] of scripts) {
      await stage.forget();
      const walker = await walkUpTo(stage, edge);
      stage.charge = { drill, after: `${describeMove(edge.move)}, when ${what}`, screen: edge.from?.id };
      await stage.perform({ do: 'model', ...rule, call: 'chat', times: 'always' });
      const turn = await walker.do(edge.move, { isOwed: true });
      if (!turn.exchange.hasCalledModel) throw new Lost('No model was called.');
      await judge(stage, turn, { onSilence: 'fail', onError: 'fail', mayApologise: true });
      await stage.perform({ do: 'clear model' });
    }
  },
});

const hanging = (edge: Edge, first: Move) => ({
  isExclusive: true,
  spoils: true,
  async run(stage: Stage) {
    const [walker, other] = [await walkUpTo(stage, edge), await walkUpTo(stage, edge, 1)];
    stage.charge = { drill: 'model-down', after: 'its model hung', screen: edge.from?.id };
    const hang: Step = { do: 'model', hang: true, call: 'chat' };
    await stage.perform(hang, walker.stepFor(edge.move), { do: 'expect prompt' }, other.stepFor(first));
    const exchange = stage.driver.exchanges.latestIn(other.chat)!;
    await stage.pause(stage.tempo.patienceMs, () => hasEffect(exchange));
    if (hasEffect(exchange)) return stage.perform({ do: 'clear model' });
    throw new Judged({
      verdict: 'warn',
      reason: `While its model kept ${walker.chat.userName} waiting, ${other.chat.userName} got no answer either.`,
      expectation: { do: 'expect', as: other.user.key, atLeast: 1 },
      fingerprint: 'held up',
      reach: 'everyone',
      advice: {
        cause: 'The bot handles one update at a time, and waits for its model for as long as that takes.',
        cure: 'Handle different chats at the same time, and give each model call a timeout.',
        topic: 'concurrency',
      },
    });
  },
});

export const modelDown: Try = {
  id: 'model-down',
  plan(context) {
    const edges = modelEdges(context);
    const [first] = context.walk.graph.sound;
    if (!edges[0] || !first) return NO_MODEL;
    return [
      ...edges.map((edge) => scripted('model-down', edge, FAILURES)),
      ...(context.people > 1 ? [hanging(edges[0], first.move)] : []),
    ];
  },
  passed: () => 'When its model failed, the user was told.',
  advice: {
    cause: 'An error from the model is not caught, or is only logged.',
    cure: 'Catch errors around each model call, and tell the user that it failed.',
  },
};

export const modelAnswer: Try = {
  id: 'model-answer',
  plan(context) {
    const edges = modelEdges(context, showsAnswer);
    if (edges.length === 0) return 'The bot was not seen to pass on a model’s answer.';
    return edges.flatMap((edge) => ANSWERS.map((script) => scripted('model-answer', edge, [script])));
  },
  passed: () => 'No answer of its model was lost to length, markup or emptiness.',
  advice: {
    cause: 'The bot passes on the model’s answer as it comes.',
    cure: 'Split a long answer, send plain text when a formatted send is refused, and say something when the answer is empty.',
    topic: 'long-text',
  },
};

/** Makes a move, and gives all that the bot then put in its prompts, and what the model answered. */
async function prompted({ driver: { client } }: Stage, walker: Walker, move: Move) {
  const since = Date.now();
  await walker.do(move, { isOwed: true });
  const { calls } = await client('listModelCalls', { since });
  if (calls.length === 0) throw new Lost('No model was called.');
  const prompt = calls.flatMap((call) => call.prompt.map(({ text }) => text)).join('\n');
  return { prompt, shown: STAND_IN.exec(walker.last.view?.text ?? '')?.[0] };
}

const NEXT = say('answer', 'And what comes after that?');

const reading = (edge: Edge, isChat: boolean, secondAddress: string | undefined, people: number) => ({
  isExclusive: true,
  async run(stage: Stage) {
    const walker = await walkUpTo(stage, edge);
    const { marker, chat } = walker;
    stage.charge = { drill: 'prompts', after: describeMove(edge.move), screen: edge.from?.id };
    const { prompt, shown } = await prompted(stage, walker, edge.move);
    if (!prompt.includes(marker)) throw new Lost('The user’s words are not in the prompt.');
    const cut = stage.driver.log.bookmark();
    const other = people > 1 ? await walkUpTo(stage, edge, 1) : undefined;
    if (other && (await prompted(stage, other, edge.move)).prompt.includes(marker))
      fail(
        `What ${chat.userName} wrote in private was in the prompt for ${other.chat.userName}.`,
        { do: 'expect prompt', not: marker },
        {
          fingerprint: 'isolation',
          reach: 'everyone',
          advice: {
            cause: 'One history serves all chats.',
            cure: 'Keep a history for each chat, keyed by its id.',
            topic: 'shared-state',
          },
        },
      );
    cut();
    if (!isChat) return;

    const next = (await prompted(stage, walker, NEXT)).prompt;
    if (!next.includes(marker))
      warn(
        `The prompt for ${chat.userName}’s second message held nothing of the first, so the bot cannot follow a conversation.`,
        { do: 'expect prompt', text: marker },
      );
    if (shown && !next.includes(shown))
      warn(
        `The prompt for ${chat.userName}’s second message held their first, but not the bot’s own answer to it.`,
        { do: 'expect prompt', text: '/Stand-in answer/', role: 'assistant' },
      );
    const changes: [drill: 'identity' | 'memory', what: string, step: Step][] = [
      ['memory', 'a restart', { do: 'restart' }],
    ];
    if (secondAddress)
      changes.unshift([
        'identity',
        `the sender’s address changed to its ${secondAddress}`,
        walker.own({ do: 'addressing', by: 'lid' }),
      ]);
    for (const [drill, what, step] of changes) {
      stage.charge = { ...stage.charge, drill, after: what };
      await stage.perform(step);
      if (!(await prompted(stage, walker, NEXT)).prompt.includes(marker))
        warn(`After ${what}, all that ${chat.userName} had said was gone from the prompt.`, {
          do: 'expect prompt',
          text: marker,
        });
    }
  },
});

export const prompts: Try = {
  id: 'prompts',
  plan(context) {
    const { walk, platform, people } = context;
    const edges = modelEdges(context, ({ move }) => move.input !== undefined);
    if (edges.length === 0) return 'The bot was not seen to put a user’s words before a model.';
    return edges.map((edge) =>
      reading(
        edge,
        edge === walk.unknownText && showsAnswer(edge),
        platform.capabilities.secondAddress,
        people,
      ),
    );
  },
  passed: () => 'Each prompt held its own user’s conversation, and nobody else’s.',
  advice: {
    cause: 'The prompt is built from less than the whole conversation.',
    cure: 'Store the user’s messages and the bot’s answers by chat, and put the latest of both in each prompt.',
  },
};
