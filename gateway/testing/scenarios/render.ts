import { Document, isScalar, visit } from 'yaml';
import { MAIN_FIELDS, type Scenario, type Step } from './steps.ts';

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
    Scalar(_, scalar) {
      // Spaces at a line's ends would not survive an editor, nor unseen characters a reader.
      if (/[^\P{C}\n]|[^\S\n]$|^\s/mu.test(String(scalar.value))) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
}

const isSteps = (pair: unknown) => String((pair as { key: unknown }).key) === 'steps';

function shortFormOf({ do: verb, ...given }: Step): unknown {
  const fields: Record<string, unknown> = Object.fromEntries(
    Object.entries(given)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, value instanceof RegExp ? String(value) : value]),
  );
  const { [MAIN_FIELDS[verb] ?? '']: main, ...others } = fields;
  if (Object.keys(fields).length === 0) return verb;
  const isShort = typeof main === 'string' || Array.isArray(main);
  return isShort ? { [verb]: main, ...others } : { [verb]: fields };
}
