import { Document, isPair, isScalar, visit } from 'yaml';
import { STEPS, type Step } from '../../actions/index.ts';
import { speltOut } from '../../core/wording.ts';
import { plainFields } from '../../driver/patterns.ts';
import type { Scenario } from './scenario.ts';

/** What JSON's quoting leaves as it is, though a reader cannot see it or would take it for damage. */
const UNSEEN = /[\u007F-\u00A0\u200B\u200E\u200F\u2028-\u202E\u2066-\u2069\uFEFF\uFFFD-\uFFFF]/g;

const NEEDS_QUOTES = [
  new RegExp(UNSEEN.source),
  /[^\P{Cc}\n]|\p{Cs}/u,
  // Space at the ends would not survive an editor, or a block's indentation.
  /^\s|\s$|[^\S\n]\n|\n[^\S\n]/,
  // Bare, it makes `expect` a different step.
  /^silence$/,
];

/** The text of a `*.chat.yaml` file. `comment` goes first, and can have several lines. */
export function renderScenario({ title, bot, platforms, users, steps, ...rest }: Scenario, comment?: string) {
  const content = { title, bot, platforms, users, ...rest, steps: steps.map(shortFormOf) };
  const document = new Document(content, { aliasDuplicateObjects: false });
  // No character in a comment may end its line, or what follows would be read as steps.
  document.commentBefore = comment?.replace(/[^\P{Cc}\n]|[\u2028\u2029]/gu, ' ').replace(/^/gm, ' ') ?? null;
  visit(document, {
    Seq(key, list, path) {
      if (key === 'value' && list.items.every(isScalar) && !isSteps(path.at(-1))) list.flow = true;
    },
    Map(_, map, path) {
      // A payload's innermost objects, such as its sender, take a line each.
      const isFlat = map.items.every(({ value }) => isScalar(value) && !String(value.value).includes('\n'));
      if (isFlat && path.some((pair) => isPair(pair) && String(pair.key) === 'update')) map.flow = true;
    },
    Scalar(key, scalar) {
      // An item of a list in brackets has to stay on one line.
      if (String(scalar.value).includes('\n'))
        scalar.type = key === 'value' ? 'BLOCK_LITERAL' : 'QUOTE_DOUBLE';
      if (NEEDS_QUOTES.some((pattern) => pattern.test(String(scalar.value)))) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document
    .toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true })
    .replace(UNSEEN, speltOut);
}

const isSteps = (pair: unknown) => String((pair as { key: unknown }).key) === 'steps';

function shortFormOf({ do: verb, ...given }: Step): unknown {
  const fields = plainFields(given);
  const { [STEPS[verb].main ?? '']: main, ...others } = fields;
  if (Object.keys(fields).length === 0) return verb;
  const isShort = typeof main === 'string' || Array.isArray(main) || STEPS[verb].mainIsMapping;
  return isShort ? { [verb]: main, ...others } : { [verb]: fields };
}
