import { doubleTap } from './double-tap.ts';
import { followUp } from './follow-up.ts';
import { group } from './group.ts';
import { heavyUse } from './heavy-use.ts';
import { identity, memory } from './interruptions.ts';
import { modelAnswer, modelDown, prompts } from './model.ts';
import { shapes } from './shapes.ts';
import { time } from './time.ts';
import { tornSave } from './torn-save.ts';
import type { Try } from './try.ts';
import { twoUsers } from './two-users.ts';
import { wrongInput } from './wrong-input.ts';

export const TRIES: Try[] = [
  wrongInput,
  doubleTap,
  followUp,
  heavyUse,
  twoUsers,
  group,
  shapes,
  modelDown,
  modelAnswer,
  prompts,
  memory,
  identity,
  time,
  tornSave,
];
