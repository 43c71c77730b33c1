import type { Poll } from '../../../core/content.ts';
import { isMapping } from '../../../core/json.ts';
import type { Call, Family, Content } from '../call.ts';
import { findMessage, findThread, requireTarget } from '../chats.ts';
import { isEditable } from '../editing.ts';
import { badContent, badRequest, explained, notSimulated, postponed } from '../errors.ts';
import { exactInteger, Fields } from '../fields.ts';
import type { Params } from '../params.ts';
import { parseReplyMarkup } from '../reply-markup.ts';
import { buttonFields, send } from '../sending.ts';
import { fromWireDate } from '../wire/parties.ts';
import { wirePoll } from '../wire/poll.ts';
import { readFormatted } from '../wording.ts';

const MAX_OPTIONS = 12;
const MEDIA_TYPES = new Set('animation audio document live_photo location photo venue video'.split(' '));

export const polls = {
  sendPoll: (call) => send(call, () => readPoll(call)),

  stopPoll(call) {
    const { clock, deliveries, threads } = call.core;
    const checkMarkup = parseReplyMarkup(call.params);
    const thread = requireTarget(call, 'edit');
    const message =
      findMessage(call, thread, call.params.integer('message_id')) ??
      badRequest('message with poll to stop not found');
    const open = message.poll ?? badRequest('message is not a poll');
    if (open.isClosed || (open.closesAt ?? Infinity) <= clock.now())
      badRequest('poll has already been closed');
    if (!isEditable(message)) badRequest("poll can't be stopped");
    const poll = { ...open, isClosed: true };
    threads.amend(
      message,
      { poll, ...buttonFields(message, checkMarkup('edit').inline) },
      deliveries.enqueue(thread, [{ kind: 'tally', messageId: message.id }], message),
    );
    return wirePoll(call, message, poll);
  },
} satisfies Family;

const parseText = (call: Call, params: Params, name: string, allowEmpty = false) =>
  postponed(() => readFormatted(call, params, [name, `${name}_parse_mode`, `${name}_entities`], allowEmpty));

/** The question and the options lose their formatting, though bad markup is still refused. */
function readPoll(call: Call): Content {
  const { params } = call;
  const type = params.text('type') || 'regular';
  const parsed = {
    question: parseText(call, params, 'question'),
    options: parseOptions(call),
    description: parseText(call, params, 'description', true),
    ...(type === 'quiz' && {
      explanation: parseText(call, params, 'explanation', true),
      correct: parseCorrect(params),
    }),
  };
  if (type !== 'regular' && type !== 'quiz') badRequest('unsupported poll type specified');
  const countries = parseCountries(params);
  const hasMedia = ['explanation_media', 'media'].map((name) => hasPollMedia(params, name)).includes(true);

  const question = parsed.question().text;
  if ([...question].length > 300) badContent('poll question length must not exceed 300');
  const options = parsed.options.map((option) => option().text);
  checkOptions(options);
  if (parsed.correct) checkCorrect(parsed.correct, options.length);
  if (countries.some((code) => !/^[A-Z]{2}$/.test(code))) badContent('invalid country code specified');
  if (countries.length > 0 || params.boolean('members_only')) {
    if (findThread(call)?.group?.kind === 'channel') notSimulated('polls with members_only or country_codes');
    badContent('poll voters can be restricted only in channel chats');
  }
  const [description, explanation] = [parsed.description(), parsed.explanation?.()];
  const poll: Poll = {
    question,
    options: options.map((text) => ({ text, voters: [] })),
    isAnonymous: !params.has('is_anonymous') || params.boolean('is_anonymous'),
    allowsMultiple: params.boolean('allows_multiple_answers'),
    allowsRevoting: params.has('allows_revoting') ? params.boolean('allows_revoting') : type === 'regular',
    isClosed: params.boolean('is_closed'),
    closesAt: readClosingTime(call),
    ...(explanation && { correct: parsed.correct, explanation: explanation.text }),
  };
  const fields = {
    ...(explanation?.text && { explanation_entities: explanation.spans }),
    ...(description.text && { description: description.text }),
    ...(description.spans.length > 0 && { description_entities: description.spans }),
  };
  return {
    text: '',
    media: { kind: 'poll', name: question },
    poll,
    native: { poll: fields },
    ...(hasMedia && { caveat: 'Media in a poll is left out.' }),
  };
}

function hasPollMedia(params: Params, name: string): boolean {
  const media = params.json(name, "can't parse InputPollMedia JSON object") ?? undefined;
  return (
    media !== undefined &&
    explained(
      'failed to parse InputPollMedia',
      () => MEDIA_TYPES.has(new Fields(media).string('type')) || badRequest('invalid type specified'),
    )
  );
}

function parseCountries(params: Params): string[] {
  const codes = params.json('country_codes', "can't parse country_codes JSON object");
  if (codes === undefined) return [];
  if (Array.isArray(codes) && codes.length > 12) badRequest('too many items specified');
  return Array.isArray(codes) && codes.every((code) => typeof code === 'string')
    ? codes
    : badRequest('expected an Array of String');
}

function parseOptions(call: Call) {
  const options = call.params.json('options', "can't parse options JSON object");
  if (!Array.isArray(options))
    badRequest(
      options === undefined ? "can't parse options JSON object" : 'expected an Array of String as options',
    );
  return options.map((option) => {
    if (typeof option !== 'string' && !isMapping(option))
      badRequest('expected an option to be of type String');
    const fields = new Fields(isMapping(option) ? option : { text: option });
    fields.string('text');
    return parseText(call, fields.check({ texts: ['text_parse_mode'] }), 'text');
  });
}

function checkOptions(options: string[]): void {
  if (options.length === 0) badContent('poll must have at least one answer option');
  if (options.length > MAX_OPTIONS) badContent(`poll can't have more than ${MAX_OPTIONS} options`);
  if (options.some((text) => [...text].length > 100)) badContent('poll options length must not exceed 100');
}

function parseCorrect(params: Params): number[] {
  if (!params.has('correct_option_ids'))
    return params.has('correct_option_id') ? [params.integer('correct_option_id', -1)] : [];
  const ids = params.json('correct_option_ids');
  if (ids === undefined) badRequest("can't parse correct option identifiers JSON object");
  if (!Array.isArray(ids)) badRequest('expected an Array of correct option identifiers');
  return ids.map((id: unknown) => {
    if (typeof id !== 'number') badRequest('correct option identifier must be of type Number');
    return Number(exactInteger(id, 32) ?? badRequest('invalid correct option identifier specified'));
  });
}

function checkCorrect(ids: number[], count: number): void {
  if (ids.length === 0) badContent('correct quiz option list must be non-empty');
  if (ids.some((id, index) => id <= (ids[index - 1] ?? -Infinity)))
    badContent('correct quiz option list must be increasing');
  if (ids.some((id) => id < 0 || id >= count)) badContent('wrong quiz correct_option_id');
}

function readClosingTime(call: Call): number | undefined {
  const [period, date] = [
    call.params.integer('open_period', 0, 0, 2_628_000),
    call.params.integer('close_date', 0, 0, 2 ** 31),
  ];
  if (period > 0) return call.core.clock.now() + period * 1000;
  return date > 0 ? fromWireDate(call, date) : undefined;
}
