// What the commands, the chat and the agent's tools have in common: the names of the actions, and their requests.
import type { z } from 'zod';
import { STEPS, type Verb } from '../../actions/index.ts';
import { StepOptions, type StepRequest } from '../../api/step-schemas.ts';
import { ACTION_VERBS, checked, checkedStep, fieldsOf } from '../../runners/live/steps.ts';
import { workspaceAbove } from '../../runners/scenarios/files.ts';

export interface ShellAction {
  name: string;
  description: string;
  isInChat?: boolean;
  /** The field that is given without a name. */
  main?: string;
  /** The step's own. */
  fields: Record<string, z.ZodType>;
  /** It refuses a mistake, so that nothing is started for one. */
  requestOf(input: Record<string, unknown>): StepRequest;
}

/** `threadlab stop` is for the gateway. */
const RENAMED: Partial<Record<Verb, string>> = { stop: 'stop bot' };

const only = (input: object, isKept: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(input).filter(([name]) => isKept(name)));
const isOption = (name: string) => Object.hasOwn(StepOptions.shape, name);

/** A field that has an option's name, as `platform` has in "fault", is both. */
function actionOf(verb: Verb): ShellAction {
  const fields = fieldsOf(verb);
  return {
    name: (RENAMED[verb] ?? verb).replaceAll(' ', '-'),
    description: STEPS[verb].fields.description ?? '',
    isInChat: STEPS[verb].scope === 'chat',
    main: STEPS[verb].main,
    fields,
    requestOf: (input) => ({
      ...checked(verb, StepOptions, only(input, isOption)),
      step: checkedStep({ ...only(input, (name) => name in fields || !isOption(name)), do: verb }),
      folder: process.cwd(),
    }),
  };
}

export const SHELL_ACTIONS: ShellAction[] = [
  ...ACTION_VERBS.map(actionOf),
  {
    name: 'wait',
    description: 'Waits until the bot has finished, and gives what it has done since the last action.',
    fields: {},
    requestOf: (input) => checked('wait', StepOptions, input),
  },
];

export const workspaceFolder = () => workspaceAbove(process.cwd()) ?? process.cwd();
