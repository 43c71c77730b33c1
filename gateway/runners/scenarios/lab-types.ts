import type { MAIN_FIELDS, PlatformName, Setting, StepFields, Verb } from './steps.ts';

export interface LabOptions extends Setting {
  /** By default, the bot's first. */
  platform?: PlatformName;
  /** Where to start looking for threadlab.json, and what paths start from. By default, the current folder. */
  folder?: string;
  /** Hears each line that the bot prints. */
  onOutput?(line: string): void;
}

export interface Reply {
  text: string;
  /** The labels of the buttons under it. */
  buttons: string[];
  /** The kind of its media, such as "photo". */
  media?: string;
}

type MethodName<Name> = Name extends `${infer First} ${infer Rest}`
  ? `${First}${Capitalize<MethodName<Rest>>}`
  : Name;

type Answer<Name> = Promise<Name extends 'expect' ? Reply[] : void>;
type WithFields<Name extends Verb> = {} extends StepFields[Name]
  ? (fields?: StepFields[Name]) => Answer<Name>
  : (fields: StepFields[Name]) => Answer<Name>;
type WithMain<Name extends Verb, Main extends keyof StepFields[Name]> = (
  main: Exclude<StepFields[Name][Main], undefined | { nth: number }>,
  fields?: Omit<StepFields[Name], Main>,
) => Answer<Name>;

type Method<Name extends Verb> =
  typeof MAIN_FIELDS extends Record<Name, infer Main extends keyof StepFields[Name]>
    ? WithMain<Name, Main> & WithFields<Name>
    : WithFields<Name>;

/**
 * A running bot, with a method for each step of a scenario: `say('hi', { as: 'lin' })`, `expect(/Hello/)`,
 * `expectSilence()`, `restart('SIGKILL')`. An expectation that is not met rejects with an AssertionError.
 */
export type Lab = { [Name in Verb as MethodName<Name>]: Method<Name> } & {
  /** Stops the bot, and deletes the record. */
  close(): Promise<void>;
};
