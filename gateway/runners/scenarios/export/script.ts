import type { Step, StepFields } from '../../../actions/index.ts';
import { Profile } from '../../../config/schema.ts';
import { durationText } from '../../../core/duration.ts';
import type { Message } from '../../../core/message.ts';
import type { Thread } from '../../../core/model.ts';
import type { Where } from '../../../driver/participants.ts';
import type { Scenario } from '../scenario.ts';
import { labelsOf } from '../../../driver/wording.ts';
import { foundingStep, nameOfGroup } from './groups.ts';
import { MarkerSteps } from './marker-steps.ts';
import type { Recording } from './recording.ts';
import { timelineOf, type Moment } from './timeline.ts';
import { batchesOf, type Batch, type Turn } from './turns.ts';
import { UserSteps, type Notes } from './user-steps.ts';
import { testFor, varyingPartsOf } from '../../../driver/varying.ts';

/** A bot that has been silent this long had nothing more to say. */
const SETTLED_MS = 2000;
const USUAL_TIMEOUT_MS = 10_000;
const LONGEST_ANSWER_MS = 300_000;

type Expect = StepFields['expect'];

export interface ExportOptions {
  /** Expects only that the bot answers, for one that words each answer anew. */
  anyWording?: boolean;
}

export function scenarioOf(
  recording: Recording,
  options: ExportOptions,
): { scenario: Scenario; notes: string[] } {
  return new Script(recording, options).write();
}

/** The turns up to one of a user's messages. If that waited for the bot, they go on to the end of the outage. */
export function turnsUpTo(recording: Recording, messageId: number): { turns: Turn[]; notes: string[] } {
  return new Script(recording, {}).upTo(messageId);
}

/** Counts, since those match in any order. */
function tallied(tests: Expect[]): Expect[] {
  const tally = new Map<string, Expect>();
  for (const test of tests) {
    const key = JSON.stringify(test);
    tally.set(key, { ...test, atLeast: (tally.get(key)?.atLeast ?? 0) + 1 });
  }
  return [...tally.values()];
}

class Script {
  /** The notes and the advice, in order. */
  private readonly comments = new Map<string, keyof Notes>();
  private readonly notes: Notes = {
    note: (text) => this.comments.set(text, 'note'),
    advise: (text) => this.comments.set(text, 'advise'),
  };
  private readonly users: UserSteps;
  private readonly markers: MarkerSteps;
  private readonly turns: Turn[] = [];
  private readonly threads: Map<string, Thread>;
  /** The titles of the chats that have been opened, the newest last. */
  private readonly opened = new Map<string, Step<'new chat'>>();
  private readonly typed = new Set<string>();
  private readonly unscripted: Recording['answers'];
  private causedAt = -Infinity;
  private wasUp = true;

  constructor(
    private readonly recording: Recording,
    private readonly options: ExportOptions,
  ) {
    this.users = new UserSteps(recording, this.notes);
    this.markers = new MarkerSteps(recording, this.notes);
    this.threads = new Map(
      [recording.thread, ...recording.others, ...recording.groups].map((thread) => [thread.id, thread]),
    );
    this.unscripted = recording.answers.filter(({ threadId }) => this.threads.has(threadId));
  }

  write() {
    const { thread, bot, users, messages } = this.recording;
    const groups = this.gather(() => false);
    // The record goes on for as long as the bot is used, but the chat ends with its last word.
    const last = this.turns.findLastIndex(({ threadId, answers }) => threadId ?? answers.length > 0);
    const isSequel = /restart|expect exit/.test(this.turns[last + 1]?.step.do ?? '');
    this.turns.length = last + (isSequel ? 2 : 1);

    const steps = this.arrange();
    if (!steps.some((step) => step.do.startsWith('expect')))
      steps.push({ do: bot.state === 'running' ? 'expect running' : 'expect silence' });
    const members = groups.flatMap(({ group }) => group?.members.map(({ user }) => user) ?? []);
    const keys = thread.group ? [...new Set(members)] : [thread.user];
    const opening = messages.find(
      ({ threadId, role, service }) => threadId === thread.id && role === 'user' && !service,
    );
    const scenario: Scenario = {
      title:
        thread.group?.title ?? [...(opening?.text ?? bot.name).replace(/\s+/g, ' ')].slice(0, 60).join(''),
      bot: bot.name,
      platforms: [thread.platform],
      users: keys.map((key) => ({ key, name: users.get(key)?.name, ...Profile.parse(users.get(key) ?? {}) })),
      timeout: this.timeout(),
      steps,
    };
    return { scenario, notes: [...this.comments.keys()] };
  }

  upTo(messageId: number) {
    let isReached = false;
    this.gather((moment) => {
      const isOfOutage = moment.type === 'marker' && !('threadId' in moment.marker) && !this.markers.isUp;
      if (isReached) return moment.type !== 'answer' && !(isOfOutage && this.recording.bot.managed);
      isReached = moment.type === 'said' && moment.message.id === messageId;
      return false;
    });
    const notes = [...this.comments].flatMap(([text, kind]) => (kind === 'note' ? text : []));
    return { turns: this.turns, notes };
  }

  /** Turns the record into turns, until a moment that `isPastEnd`. Gives the groups, oldest first. */
  private gather(isPastEnd: (moment: Moment) => boolean): Thread[] {
    const { thread, others, bot } = this.recording;
    if (others.length > 0)
      this.notes.note(`The user’s other chats are replayed too, since ${bot.name} can remember them.`);
    if (thread.group) this.notes.note('What the members told the bot outside this group is not replayed.');
    const groups = [...this.threads.values()]
      .filter(({ group }) => group)
      .toSorted((a, b) => a.createdAt - b.createdAt);
    const unmade = [...groups];
    for (const moment of timelineOf(this.recording)) {
      if (isPastEnd(moment)) return groups;
      while (unmade[0] && unmade[0].createdAt <= moment.at) this.found(unmade.shift()!, groups);
      this.take(moment);
    }
    for (const group of unmade) this.found(group, groups);
    return groups;
  }

  /** Each action, followed by what is expected of it. */
  private arrange(): Step[] {
    const batches = batchesOf(this.turns);
    let current: string | undefined;
    let isMixed = false;
    return this.turns.flatMap((turn, index): Step[] => {
      const batch = batches.get(turn);
      current = turn.threadId ?? current;
      isMixed = batch?.isMixed ?? isMixed;
      const expectations = batch ? this.expectationsFor(batch, current) : [];
      const isSilent = !isMixed && this.isSilentAfter(index);
      return [
        ...(turn.scripts ?? []),
        turn.step,
        ...expectations,
        ...(isSilent ? [{ do: 'expect silence' } as const] : []),
      ];
    });
  }

  private found(group: Thread, groups: Thread[]): void {
    const step = foundingStep(group, groups, this.recording.messages);
    if (step) this.add(step, group.createdAt, group.id);
  }

  private take(moment: Moment): void {
    const { at } = moment;
    this.wasUp = this.markers.isUp;
    if (moment.type === 'answer') {
      this.users.onMessage(moment.message);
      this.turns.at(-1)?.answers.push(moment);
    } else if (moment.type === 'said') {
      const { message } = moment;
      for (const { text } of [message, ...(message.revisions ?? [])])
        for (const part of varyingPartsOf(text)) this.typed.add(part);
      const step = this.users.forMessage(message);
      if (step) this.addUserStep(step, at, message.threadId, { said: message });
      this.users.onMessage(message);
    } else if (moment.type === 'act') {
      const step = this.users.forAct(moment.act);
      if (step) this.addUserStep(step, at, moment.threadId, { act: moment.act });
    } else if (moment.type === 'fault') {
      const thread = this.threads.get(moment.threadId ?? '');
      if (thread && !this.opened.has(thread.id)) this.open(thread, at);
      this.add({ ...moment.step, ...(thread && this.whereToLook(thread.id)) }, at);
    } else {
      const { marker } = moment;
      const step = this.markers.stepFor(marker, at - this.causedAt);
      if (step && 'threadId' in marker) this.addUserStep(step, at, marker.threadId);
      else if (step) this.add(step, at);
      if (marker.kind === 'bot-started' || marker.kind === 'bot-restarted') this.causedAt = at;
    }
  }

  private addUserStep(
    step: Step,
    at: number,
    threadId: string,
    source: Pick<Turn, 'said' | 'act'> = {},
  ): void {
    const user = (source.said ?? source.act)?.user;
    for (const earlier of this.markers.beforeUser(source.said)) this.add(earlier, at);
    if (!this.opened.has(threadId)) this.open(this.threads.get(threadId)!, at);
    // In a step that joins, it is the first user who acts by default, and not the group's creator.
    const as = user === this.threads.get(threadId)!.user && step.do !== 'join' ? undefined : user;
    this.add({ ...step, as, ...this.whereIs(threadId) } as Step, at, threadId);
    Object.assign(this.turns.at(-1)!, source, { scripts: this.scriptsUpTo(at) });
    this.causedAt = at;
  }

  /** Rules are used in order, so one that stands too early does no harm. */
  private scriptsUpTo(at: number): Step[] {
    const count = this.unscripted.findLastIndex(({ causedAt }) => causedAt <= at) + 1;
    return this.unscripted
      .splice(0, count)
      .map(({ model, http }): Step => (http ? { do: 'http', ...http } : { do: 'model', ...model }));
  }

  private add(step: Step, at: number, threadId?: string): void {
    this.turns.push({ step, at, threadId, wasUp: this.wasUp, answers: [] });
  }

  private open({ id, group, platform, native }: Thread, at: number): void {
    const { thread, others } = this.recording;
    const step: Step<'new chat'> = {
      do: 'new chat',
      platform: platform === thread.platform ? undefined : platform,
    };
    this.opened.set(id, step);
    if (others.length > 0 && !group) this.add(step, at, id);
    if (native?.addressing !== 'lid') return;
    this.notes.note('The user is addressed by LID throughout: the record does not say when that began.');
    this.add({ do: 'addressing', by: 'lid', ...this.whereIs(id) }, at, id);
  }

  /** A chat gets a title only if the scenario comes back to it. */
  private whereIs(threadId: string): Where {
    const { group } = this.threads.get(threadId)!;
    if (group) return { in: nameOfGroup(threadId, [...this.threads.values()]) };
    const ids = [...this.opened.keys()].filter((id) => !this.threads.get(id)!.group);
    const opening = this.opened.get(threadId);
    if (!opening || ids.at(-1) === threadId) return {};
    return { in: (opening.title ??= `chat ${ids.indexOf(threadId) + 1}`) };
  }

  /** `current` is the thread that an expectation is about unless it says otherwise. */
  private expectationsFor({ answers, isMixed }: Batch, current: string | undefined): Step<'expect'>[] {
    const steps: Step<'expect'>[] = [];
    for (const [threadId, { group }] of this.threads) {
      const own = answers.filter(({ message }) => message.threadId === threadId);
      if (own.length === 0 || !(this.opened.has(threadId) || this.recording.thread.group)) continue;
      const where = { ...(threadId !== current && this.whereToLook(threadId)), early: isMixed || undefined };
      const isWorded = (threadId === this.recording.thread.id || group) && !this.options.anyWording;
      const tests = isWorded
        ? own.flatMap((answer) => (answer.isFinal && this.testOf(answer.message)) || [])
        : [];
      for (const test of isMixed ? tallied(tests) : tests) steps.push({ do: 'expect', ...test, ...where });
      // Later steps may need a message whose wording at this point is not known.
      const kept = new Set(own.filter(({ message }) => !message.isDeleted).map(({ message }) => message.id))
        .size;
      if (kept > tests.length) steps.push({ do: 'expect', atLeast: isWorded ? kept : 1, ...where });
    }
    return steps;
  }

  private whereToLook(threadId: string): Where {
    const where = this.whereIs(threadId);
    return where.in === undefined ? { as: this.recording.thread.user } : where;
  }

  private testOf(message: Message) {
    if (message.isDeleted) return undefined;
    const test = message.isTextless ? {} : testFor(message.text, this.typed);
    if ('matches' in test)
      this.notes.note('What looks like an id, a date or a time is matched by a pattern.');
    const buttons = labelsOf(message).filter((label) =>
      varyingPartsOf(label).every((part) => this.typed.has(part)),
    );
    const reader = message.visibleTo && { as: message.visibleTo, in: this.recording.thread.group?.title };
    return {
      ...test,
      ...reader,
      media: message.media?.kind,
      buttons: buttons.length > 0 ? buttons : undefined,
    };
  }

  /** That a restart brought nothing back is worth keeping, where the record leaves no doubt of it. */
  private isSilentAfter(index: number): boolean {
    const [before, next] = [this.turns[index - 1], this.turns[index + 1]];
    const { step, at, answers } = this.turns[index]!;
    const { bot, now } = this.recording;
    const isSettled =
      (next?.at ?? now) - (answers.at(-1)?.at ?? at) >= SETTLED_MS && next?.step.do !== 'advance';
    if (!next) return isSettled && bot.queued === 0 && bot.state === 'running' && !this.options.anyWording;
    return isSettled && step.do === 'restart' && answers.length === 0 && Boolean(before?.answers.length);
  }

  /** Three times the slowest answer, if the usual is less. */
  private timeout(): string | undefined {
    const waits = this.turns.flatMap(({ at, answers }) => answers.map((answer) => answer.at - at));
    const slowest = waits.reduce((most, wait) => (wait < LONGEST_ANSWER_MS ? Math.max(most, wait) : most), 0);
    return slowest * 3 > USUAL_TIMEOUT_MS ? durationText(Math.ceil((slowest * 3) / 1000) * 1000) : undefined;
  }
}
