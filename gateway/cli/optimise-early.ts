import { setFlagsFromString } from 'node:v8';

/** By V8's version, for Node 20, 22 and 24. Other versions were not measured, and keep their defaults. */
const FLAGS: Record<string, string> = {
  '11.3': '--interrupt-budget=4000',
  '12.4': '--invocation-count-for-turbofan=100',
  '13.6': '--invocation-count-for-turbofan=100 --semi-space-growth-factor=1',
};

/**
 * V8 optimises a function after some thousands of calls, which is more than most sessions make. This has it do so
 * after about a hundred. Call it once started, or it would optimise code that never runs again.
 */
export function optimiseEarly(): void {
  const flag = FLAGS[process.versions.v8.split('.', 2).join('.')];
  if (flag && !process.versions.electron) setFlagsFromString(flag);
}
