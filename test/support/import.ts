import { importScenario } from '../../gateway/runners/import/import.ts';
import { parseScenario } from '../../gateway/runners/scenarios/parse.ts';
import { fixture } from './workspace.ts';

export const sample = (name) => fixture(`import/${name}`);
export const scenarioOf = (text, options) => parseScenario(importScenario(text, options).yaml).scenario;
export const stepsOf = (text, options) =>
  scenarioOf(text, options).steps.filter((step) => !step.do.startsWith('expect'));
/** Each step's text, its time, or else its name. */
export const outline = (text, options) =>
  stepsOf(text, options).map((step) => step.text ?? step.by ?? step.do);
