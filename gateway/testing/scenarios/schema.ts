export { renderScenario } from './render.ts';
export type * from './steps.ts';
