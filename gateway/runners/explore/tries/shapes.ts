import type { Step } from '../../../actions/index.ts';
import { countOf } from '../../../core/wording.ts';
import { hasEffect } from '../../../driver/symptoms.ts';
import type { Capabilities } from '../../../platforms/definition.ts';
import { fail, warn } from '../../check/outcome.ts';
import { SAMPLES } from '../../check/samples.ts';
import type { Edge } from '../graph.ts';
import { judge } from '../judge.ts';
import { answer, describeMove, isCommand, textOf, type Move } from '../move.ts';
import type { Stage } from '../stage.ts';
import { Lost, type Walker } from '../walker.ts';
import { openGroup } from './in-group.ts';
import { walkThrough, walkUpTo, type Try } from './try.ts';

interface Shape {
  what: string;
  needs?: keyof Capabilities;
  /** Given a text that the bot answers. The last step is the one that is judged. */
  steps(text: string): Step[];
  /** It is that text all the same, or it is no message to the bot. Otherwise the bot may do as it likes. */
  is?: 'the text' | 'no message';
  isInGroup?: boolean;
}

const MAX_EDITS = 4;
const [PHOTO, DOCUMENT] = [SAMPLES['a photo'], SAMPLES['a document']];
const say = (fields: Omit<Step<'say'>, 'do'>): Step[] => [{ do: 'say', ...fields }];

const SHAPES: Shape[] = [
  {
    what: 'in a chat with disappearing messages',
    needs: 'chatSettings',
    is: 'the text',
    steps: (text) => [{ do: 'disappearing', after: '7d' }, ...say({ text })],
  },
  {
    what: 'in the longer shape that some phones give a text',
    needs: 'forms',
    is: 'the text',
    steps: (text) => say({ text, form: 'extended' }),
  },
  {
    what: 'as a reply to an earlier message',
    is: 'the text',
    steps: (text) => [...say({ text: 'One thing' }), ...say({ text, replyTo: 'One thing' })],
  },
  { what: 'a forwarded text', steps: (text) => say({ text, forwardedFrom: 'Someone Else' }) },
  {
    what: 'a status update',
    needs: 'forms',
    is: 'no message',
    steps: (text) => say({ text, form: 'status' }),
  },
  { what: 'a photo with a caption', steps: (text) => say({ ...PHOTO, text }) },
  { what: 'a document with a caption', steps: (text) => say({ ...DOCUMENT, text }) },
  { what: 'a photo that opens once', needs: 'forms', steps: () => say({ ...PHOTO, form: 'view-once' }) },
  {
    what: 'a message whose content is kept from it',
    needs: 'forms',
    steps: () => say({ ...PHOTO, form: 'view-once-hidden' }),
  },
  { what: 'an album', steps: () => say({ album: [PHOTO, PHOTO] }) },
  { what: 'a poll', steps: () => say({ poll: { question: 'Lunch?', options: ['Yes', 'No'] } }) },
  { what: 'a throw of dice', needs: 'dice', steps: () => say({ dice: '🎲' }) },
  { what: 'an edit', needs: 'edits', steps: (text) => [...say({ text: 'One thing' }), { do: 'edit', text }] },
  { what: 'a deletion', needs: 'forms', steps: (text) => [...say({ text }), { do: 'delete' }] },
  { what: 'a reaction', steps: (text) => [...say({ text }), { do: 'react', emoji: '👍' }] },
  { what: 'an unsupported message', needs: 'unsupportedMessages', steps: () => [{ do: 'say unsupported' }] },
  {
    what: 'a press of a template’s button',
    needs: 'templates',
    steps: () => [{ do: 'press template', button: 'Stop promotions' }],
  },
  { what: 'a call', needs: 'calls', steps: () => [{ do: 'call' }, { do: 'hang up' }] },
  {
    what: 'a group’s notice of its new title',
    needs: 'chatSettings',
    isInGroup: true,
    steps: () => [{ do: 'group settings', title: 'New title' }],
  },
];

/** The same texts in the plain shape. A bot may answer each user only once. */
async function requirePlainAnswer(stage: Stage, edge: Edge, steps: Step[]): Promise<void> {
  const cut = stage.driver.log.bookmark();
  const walker = await walkUpTo(stage, edge);
  for (const step of steps) if (step.do === 'say') await walker.do(answer(step.text!));
  if (!hasEffect(walker.last.exchange)) throw new Lost('It ignores the plain shape too.');
  if (stage.mode === 'proof') cut();
}

const inShape = ({ what, steps, is, isInGroup }: Shape, edge: Edge) => ({
  async run(stage: Stage) {
    const walker: Walker = isInGroup ? (await openGroup(stage, [], {})).owner : await walkUpTo(stage, edge);
    const after = is === 'the text' ? `${describeMove(edge.move)} ${what}` : what;
    const all = steps(textOf(edge.move)!);
    for (const [index, step] of all.entries()) {
      const move: Move = { origin: 'habit', label: what, step };
      const isLast = index === all.length - 1;
      if (isLast || step.do !== 'say') stage.charge = { drill: 'shapes', after };
      const turn = await walker.do(move, { isOwed: isLast && is === 'the text' });
      if (!isLast) continue;
      await judge(stage, turn, { onError: is === 'the text' ? 'fail' : 'warn' });
      const as = walker.user.key;
      if (is === 'the text' && !hasEffect(turn.exchange)) {
        await requirePlainAnswer(stage, edge, all);
        fail(
          `The bot answers ${describeMove(edge.move)}, and ignored it ${what}.`,
          { do: 'expect no', symptom: 'dead-end', as },
          { reach: 'user' },
        );
      }
      if (is === 'no message' && turn.exchange.sends.length > 0)
        warn(`The bot answered ${what}, which was no message to it.`, { do: 'expect silence', as });
    }
  },
});

/** A library may hand an edit to the handler of the command or the question, in another field. */
const edited = (edge: Edge) => ({
  family: 'edit',
  async run(stage: Stage) {
    const walker = await walkThrough(stage, edge);
    stage.charge = { drill: 'shapes', after: `an edit of ${describeMove(edge.move)}`, screen: edge.from?.id };
    const step: Step = { do: 'edit', text: `${textOf(walker.last)} please` };
    await judge(stage, await walker.do({ origin: 'habit', label: 'an edit', step }), { onError: 'warn' });
  },
});

export const shapes: Try = {
  id: 'shapes',
  plan({ walk: { graph, unknownText, inputs }, platform: { capabilities } }) {
    const texts = graph.sound.filter(({ move, to }) => textOf(move) !== undefined && to);
    // Any text is likelier than a command to get the same answer twice.
    const edge = unknownText && texts.includes(unknownText) ? unknownText : texts[0];
    if (!edge) return 'The bot answers no text.';
    const commands = texts.filter(({ move, to }) => isCommand(move) && to!.way.move === move);
    const editable = new Set([...commands.slice(0, MAX_EDITS), ...inputs.slice(0, MAX_EDITS)]);
    return [
      ...SHAPES.filter(({ needs }) => !needs || capabilities[needs]).map((shape) => inShape(shape, edge)),
      ...(capabilities.edits
        ? [...editable].filter((each) => each !== edge && texts.includes(each)).map(edited)
        : []),
    ];
  },
  passed: (count) => `It coped with ${countOf(count, 'shape')} that messages and notices really come in.`,
  advice: {
    cause: 'The bot reads one shape of message, and the platform has others.',
    cure: 'Unwrap each message before reading it, look for its text in every field that can hold it, and skip what has no content.',
    topic: 'unwrapping',
  },
};
