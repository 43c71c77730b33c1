import type { z } from 'zod';
import type { Exporter, Paced, StepDefinition } from './action.ts';
import { addressing } from './addressing.ts';
import { advance } from './advance.ts';
import { block } from './block.ts';
import { boost } from './boost.ts';
import { business } from './business.ts';
import { call } from './call.ts';
import { remove } from './delete.ts';
import { disconnect } from './disconnect.ts';
import { edit } from './edit.ts';
import { expectCall } from './expect-call.ts';
import { expectMember } from './expect-member.ts';
import { expectNo } from './expect-no.ts';
import { expectProcess } from './expect-process.ts';
import { expectTyping } from './expect-typing.ts';
import { expectPrompt } from './expect-prompt.ts';
import { expect } from './expect.ts';
import { fault } from './fault.ts';
import { flow } from './flow.ts';
import { forward } from './forward.ts';
import { inlineQuery } from './inline-query.ts';
import { join } from './join.ts';
import { killWhileSaving } from './kill-while-saving.ts';
import { member } from './member.ts';
import { model } from './model.ts';
import { miniApp } from './mini-app.ts';
import { newChat } from './new-chat.ts';
import { newGroup } from './new-group.ts';
import { openLink } from './open-link.ts';
import { pressTemplate } from './press-template.ts';
import { newUser } from './new-user.ts';
import { pay } from './pay.ts';
import { press } from './press.ts';
import { profile } from './profile.ts';
import { purge } from './purge.ts';
import { react } from './react.ts';
import { redeliver } from './redeliver.ts';
import { reset } from './reset.ts';
import { sayUnsupported } from './say-unsupported.ts';
import { rules } from './rules.ts';
import { say } from './say.ts';
import { settings } from './settings.ts';
import { startAndStop } from './start-and-stop.ts';
import { stopDraft } from './stop-draft.ts';
import { tick } from './tick.ts';
import { update } from './update.ts';
import { upgrade } from './upgrade.ts';
import { vote } from './vote.ts';

/** The table of actions. The routes, the steps, the typed methods and the export all come from it. */
const ACTIONS = [
  update,
  // These come before `say`, which exports any message that is left.
  sayUnsupported,
  pressTemplate,
  flow,
  forward,
  say,
  openLink,
  press,
  edit,
  remove,
  react,
  vote,
  tick,
  stopDraft,
  boost,
  profile,
  business,
  pay,
  miniApp,
  inlineQuery,
  redeliver,
  block,
  addressing,
  settings,
  call,
  reset,
  newChat,
  newUser,
  newGroup,
  upgrade,
  member,
  join,
  startAndStop,
  purge,
  advance,
  disconnect,
  fault,
  killWhileSaving,
  model,
  rules,
  expect,
  expectCall,
  expectTyping,
  expectNo,
  expectProcess,
  expectMember,
  expectPrompt,
];

type Action = (typeof ACTIONS)[number];
type Definition = NonNullable<Action['steps']>[number];

export const ACTION_ROUTES = ACTIONS.flatMap(
  ({ routes = [] }): readonly NonNullable<Action['routes']>[number][] => routes,
);

/** The fields of each step, by its name in a file. */
export type StepFields = { [Each in Definition as Each['name']]: z.input<Each['fields']> };
export type Verb = keyof StepFields;
export type Step<Of extends Verb = Verb> = {
  [Name in Of]: { do: Name } & (string extends keyof StepFields[Name] ? {} : StepFields[Name]);
}[Of];

export const STEPS = Object.fromEntries(
  ACTIONS.flatMap(({ steps = [] }): readonly Definition[] => steps).map((step) => [step.name, step]),
) as unknown as Record<Verb, StepDefinition & Paced & { main?: string }>;

export const VERBS = Object.keys(STEPS) as Verb[];

export const EXPORTERS = ACTIONS.flatMap((action) => (action.export as Exporter<Step> | undefined) ?? []);
