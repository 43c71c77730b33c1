import type { Step } from '../../actions/index.ts';
import type { UserConfig } from '../../config/schema.ts';
import { ThreadlabError } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import { isFromBot, type Chat } from '../../driver/chat-log.ts';
import type { Exchange } from '../../driver/exchange.ts';
import { hasEffect, paymentIn, placeholderIn, saying, shownIn } from '../../driver/symptoms.ts';
import { isAvoided } from '../check/avoided.ts';
import { untilFresh } from '../check/lab.ts';
import { newMarker, testerName, type Profile } from '../check/testers.ts';
import { describeMove, MARKER, textOf, type Move } from './move.ts';
import { shapeOf, viewOf, type View } from './screen.ts';
import type { Stage, Wave } from './stage.ts';

/** Longer than the usual throttles allow between two messages. */
const THINK_MS = 2100;
const TOO_FAST = /too (fast|quick|many (messages|requests))|slow down|not so fast|слишком (часто|быстро)/i;
/** How long typing or a placeholder is believed, in a bot that cannot be seen into. */
const PROMISED_MS = 8000;
const OUTPUT_LAG_MS = 100;

/** A walk could not go as it went before, which is no fault of the bot's. */
export class Lost extends Error {}

/** The bot turned out to drop what comes too soon. Users now pause, and the trial starts over. */
export class Throttled extends Error {}

/** One action of one user, and what came of it. */
export interface Turn {
  move: Move;
  /** What was performed. */
  step: Step;
  exchange: Exchange;
  wave: Wave;
  /** Absent if the bot put no message before the user. */
  view?: View;
}

/** One user's way through the bot. */
export class Walker {
  /** A word that nobody else says. */
  readonly marker = newMarker();
  readonly turns: Turn[] = [];
  private readonly typed: string[] = [];

  private constructor(
    private readonly stage: Stage,
    readonly chat: Chat,
    readonly user: UserConfig,
    /** The title of the group, if the chat is one. */
    private readonly title?: string,
  ) {}

  /** A new user. Those in different seats are different people. */
  static async open(stage: Stage, seat = 0, profile: Profile = { name: testerName(seat) }): Promise<Walker> {
    const user = stage.testers.take(seat, profile);
    if (!user) throw new Lost('There are too few users.');
    if (stage.testers.isListed) await stage.perform({ do: 'new chat', as: user.key });
    return new Walker(stage, await stage.driver.participants.chatOf({ as: user.key }), user);
  }

  /** The same user in a group. */
  async in(title: string): Promise<Walker> {
    const chat = await this.stage.driver.participants.chatOf({ as: this.user.key, in: title });
    return new Walker(this.stage, chat, this.user, title);
  }

  get last(): Turn {
    return this.turns.at(-1)!;
  }

  /** What the user now sees, with all that differs from one user to the next set aside. */
  get screenKey(): string | undefined {
    return this.last.view?.keys[1];
  }

  /** Repeats moves that the bot is known to react to. */
  async follow(path: Move[]): Promise<void> {
    for (const move of path) {
      const { exchange } = await this.do(move, { isOwed: true });
      if (!hasEffect(exchange)) throw new Lost(`The bot ignored ${describeMove(move)}.`);
    }
  }

  /** Acts, and waits for the bot. `steps` gives what to perform in place of the move's own step. */
  async do(move: Move, { isOwed = false, steps = (step: Step) => [step] } = {}): Promise<Turn> {
    const { stage } = this;
    const { tempo, driver } = stage;
    await untilFresh(driver);
    if (tempo.thinkMs > 0 && this.turns.length > 0) await stage.pause(tempo.thinkMs);
    const step = this.stepFor(move);
    if (stage.charge.drill === 'actions' || stage.charge.drill === 'start')
      stage.charge.after = describeMove(move);
    await this.perform(...steps(step));
    const turn: Turn = { move, step, exchange: driver.exchanges.latestIn(this.chat)!, wave: stage.wave };
    const { exchange } = turn;
    await stage.rest();
    if (stage.mode !== 'crowd') await this.waitOut(exchange, isOwed);
    else if (stage.mayBeOverheard(exchange)) throw new Lost('Its answer may have been meant for another.');

    const isThrottled = saying(exchange, TOO_FAST)
      ? isOwed || stage.mode !== 'proof'
      : isOwed && (await this.answersLater(turn));
    if (isThrottled && tempo.thinkMs === 0 && this.turns.length > 0) {
      tempo.thinkMs = THINK_MS;
      throw new Throttled();
    }
    if (move.origin !== 'control') this.typed.push(this.filled(move.input ?? textOf(move) ?? MARKER));
    turn.view = this.viewOf(turn);
    this.turns.push(turn);
    return turn;
  }

  viewOf({ exchange }: Turn): View | undefined {
    const { name, lastName, username } = this.user;
    const names = [name, ...name.split(' ', 1), lastName, username];
    const shown = shownIn(exchange);
    const typed = this.typed.filter((text) => text.length > 2);
    return shown.length > 0
      ? viewOf(
          exchange,
          shown,
          names.filter((each) => each !== undefined),
          typed,
        )
      : undefined;
  }

  /** A press that names its message, so that it need not wait to see whether the bot offers the button anew. */
  again(press: Step): Step {
    if (press.do !== 'press') return press;
    const messages = [...this.chat.log.messages.values()].filter(isFromBot);
    const hasButton = ({ buttons = [] }: Message) =>
      buttons.flat().some(({ text, data }) => [text, data].includes(press.button));
    return {
      ...press,
      message: press.message ?? { from: 'bot', nth: messages.findLastIndex(hasButton) + 1 },
    };
  }

  /** The step that requires one more message than this chat has now. */
  oneMore(): Step {
    const count = this.chat.log.latest(true).filter(({ message }) => message).length;
    return this.own({ do: 'expect', atLeast: count + 1, early: true });
  }

  /** A step of this user's, in this chat. */
  own(step: Step): Step {
    return { ...step, as: this.user.key, in: this.title } as Step;
  }

  /** The platform's own refusal of a step means that a person could not have done it either. */
  async perform(...steps: Step[]): Promise<void> {
    await this.stage.perform(...steps).catch((error: unknown) => {
      const isRefused = error instanceof ThreadlabError && error.problem.code !== 'request_too_large';
      throw isRefused ? new Lost(error.message) : error;
    });
  }

  private filled(text: string): string {
    return text.replaceAll(MARKER, this.marker);
  }

  private async waitOut(exchange: Exchange, isOwed: boolean): Promise<void> {
    const { stage } = this;
    const isPromised = () =>
      (exchange.sawTyping && !hasEffect(exchange)) || placeholderIn(exchange) !== undefined;
    const isDue = () => isPromised() || (isOwed && !hasEffect(exchange));
    // What the bot prints travels apart from its calls, and on a busy machine comes later.
    if (!hasEffect(exchange)) await stage.pause(OUTPUT_LAG_MS);
    if (!isDue() && exchange.refusals.length === 0) return;
    const patienceMs = stage.tempo.patienceMs + (isPromised() || paymentIn(exchange) ? PROMISED_MS : 0);
    await stage.waitOut(() => !isDue() && exchange.refusals.length === 0, patienceMs);
    // A long job may be waiting on a timer.
    if (isPromised() && stage.mayMoveClock) await stage.perform({ do: 'advance', by: '2m' });
    await stage.rest();
  }

  /** Before a silence is held against the bot, the user tries again after a pause, as a person would. */
  private async answersLater({ exchange, step, wave }: Turn): Promise<boolean> {
    const { stage } = this;
    const isQuiet = !hasEffect(exchange) && exchange.refusals.length === 0 && !exchange.sawTyping;
    if (
      stage.mode === 'crowd' ||
      !isQuiet ||
      step.do === 'pay' ||
      stage.tempo.mayThrottle === false ||
      this.turns.length === 0
    )
      return false;
    if (wave.output.some((line) => /^\s+(at|File) /.test(line))) return false;
    const cut = stage.driver.log.bookmark();
    await stage.pause(THINK_MS);
    await this.perform(step);
    await stage.rest();
    cut();
    return (stage.tempo.mayThrottle = hasEffect(stage.driver.exchanges.latestIn(this.chat)!));
  }

  stepFor(move: Move): Step {
    const { step } = move;
    if (step.do === 'say' && step.text !== undefined)
      return this.own({ ...step, text: this.filled(step.text) });
    return this.own(step.do === 'press' ? { ...step, ...this.buttonFor(move, step.button) } : step);
  }

  /** Data and labels can hold what differs by user, such as an order's number. */
  private buttonFor({ label, position = -1 }: Move, data: string) {
    const messages = [...this.chat.log.messages.values()].filter(isFromBot);
    for (const message of messages.filter(({ isDeleted }) => !isDeleted).toReversed()) {
      const buttons = (message.buttons?.flat() ?? []).map((button) =>
        button.data === undefined ? undefined : button,
      );
      const placed = buttons[position];
      const isAlike =
        placed &&
        [shapeOf(placed.data!), shapeOf(placed.text)].some((shape) =>
          [data, label].map(shapeOf).includes(shape),
        );
      const button =
        buttons.find((each) => each?.data === data) ??
        (isAlike ? placed : buttons.find((each) => each?.text === label));
      if (!button) continue;
      if (isAvoided(this.stage.driver.options.bot, button.text, button.data!)) break;
      const hasNamesake = buttons.some((each) => each !== button && each?.text === button.text);
      const isNew = this.chat.log.outputs().some((output) => output.message?.id === message.id);
      const ref = { from: 'bot', nth: messages.indexOf(message) + 1 } as const;
      return {
        button: hasNamesake || button.text.includes(this.marker) ? button.data! : button.text,
        message: isNew ? undefined : ref,
      };
    }
    throw new Lost(`The button "${label}" was not offered.`);
  }
}
