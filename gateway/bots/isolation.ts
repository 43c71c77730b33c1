// The ways in which a command keeps Node or Python from loading the preload.

/** With these options, Python ignores PYTHONPATH or `sitecustomize`. */
const ISOLATED_PYTHON = /(^|[ /])(python[\d.]*|py)(\.exe)?( -[WX] \S+| -\S+)* -[bBdiOPqRsuvx]*[EIS]/;
const EMPTY_ENVIRONMENT = /(^|[ /])env (-i|-|--ignore-environment) /;
/** These get past the `node` that each launch puts first on the PATH, and that mends NODE_OPTIONS. */
const OTHER_NODE = /(\/node|(^|[ /])nodejs)( |$)/;
const SAME_PATH = /(^| )PATH=\{?PATH\b/;
/** Each is a Node process, whose preload puts PYTHONPATH back for what it starts. */
const NODE_LAUNCHER = /\b(nodemon|npm|pnpm|yarn)\b/;
const ISOLATED = { node: 'an isolated Node', python: 'an isolated Python' };

/** Whether it is a Node or a Python that its command keeps from loading the preload. */
export const isIsolated = (runtime?: string) => runtime === ISOLATED.node || runtime === ISOLATED.python;

/** What to call the runtime of a step that drops the preload. `isScript`: it stands in a package script. */
export function findIsolated(
  words: string[],
  runtime: string | undefined,
  isScript: boolean,
): string | undefined {
  const step = words.join(' ');
  if (ISOLATED_PYTHON.test(step)) return ISOLATED.python;
  // What follows cross-env is set by a Node process, whose preload puts both variables back.
  const [text = ''] = step.split(/\bcross-env\b/);
  const unsets = (name: string) =>
    new RegExp(`(^| )((unset|--unset)( \\w+)* |-u ?)${name}(?![\\w=])`).test(text);
  const overwrites = (name: string) => new RegExp(`(^| )${name}=(?!.*\\b${name}\\b(?!=))`).test(text);
  const isEmptied = EMPTY_ENVIRONMENT.test(text);
  // The launch mends a PYTHONPATH in the command itself, but not one in a package script.
  const dropsPath = unsets('PYTHONPATH') || (isScript && overwrites('PYTHONPATH'));
  if (runtime === 'python' && (isEmptied || (dropsPath && !NODE_LAUNCHER.test(text)))) return ISOLATED.python;
  const hasOtherPath = (isEmptied || /(^| )PATH=/.test(text)) && !SAME_PATH.test(text);
  const isUnmended = process.platform === 'win32' || hasOtherPath || OTHER_NODE.test(text);
  const dropsOptions = isEmptied || unsets('NODE_OPTIONS') || overwrites('NODE_OPTIONS');
  return runtime === 'node' && isUnmended && dropsOptions ? ISOLATED.node : undefined;
}
