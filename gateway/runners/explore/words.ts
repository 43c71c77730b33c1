import { textFor } from './answers.ts';
import { MARKER, say, type Move } from './move.ts';

// What a screen's words tell a person to type.

/** Not a path, a URL, a file's ending or a date. */
const COMMAND =
  /(?<=^|[\s("'`*_“«>•|,:])([/.!#]\p{L}[\p{L}\p{N}_]{0,31})(?![\p{L}\p{N}_/]|\.\p{L})([^\n]*)/gu;
const ARGUMENTS = /^(?:[ \t]+(?:<[^>\n]{1,30}>|\[[^\]\n]{1,30}\]|\{[^}\n]{1,30}\}|[A-Z_]{3,}\b))+/;
const ARGUMENT = /<[^>]+>|\[[^\]]+\]|\{[^}]+\}|[A-Z_]{3,}/g;
/** An example ends with its line, or at a dash that explains it. */
const EXAMPLE_ARGUMENTS = /^ ([^\n/]{1,60}?)(?: [-–—] .*|[`"”»].*|[.)]?)$/;
const BEFORE_EXAMPLE = /(e\.g\.|example|usage|try|like|например|пример|ejemplo|contoh)[,:\s`"“«]*$/i;
const VERB =
  'type|write|send|say|reply|text|enter|напиши\\S*|отправь\\S*|escrib\\S*|digite|envi[ae]|ketik|balas';
const QUOTED = new RegExp(
  String.raw`(?:${VERB}|\bor|,)(?: me| with| the word)?:? ["“«'‘*_\x60]+([^\n"”»'’*_\x60]{1,30})["”»'’*_\x60]`,
  'gi',
);
const SHOUTED = new RegExp(String.raw`(?:${VERB}|\bor)(?: me| with)? (\p{L}{2,15}|\d{1,2})\b`, 'giu');
const NUMBERED = /^[^\p{L}\p{N}\n]{0,3}(\d{1,2})(?:[*_]?\s?[.):\-–]|\uFE0F?\u20E3)[*_]?\s*\S/gmu;

function argumentFor(name: string): string {
  const [, firstChoice] = /^.(\w+)[|/]/.exec(name) ?? [];
  return firstChoice ?? textFor(name.replaceAll('_', ' ')) ?? `milk ${MARKER}`;
}

function commandsIn(text: string): Move[] {
  const moves: Move[] = [];
  // The rest of a line is only looked at, since it may hold more commands.
  const pattern = new RegExp(COMMAND);
  for (let match; (match = pattern.exec(text)); pattern.lastIndex = match.index + match[1]!.length) {
    const [, command = '', rest = ''] = match;
    const named = ARGUMENTS.exec(rest)?.[0].match(ARGUMENT)?.map(argumentFor).join(' ');
    const isExample =
      BEFORE_EXAMPLE.test(text.slice(Math.max(0, match.index - 20), match.index)) || /^ \d/.test(rest);
    const input = named ?? (isExample ? EXAMPLE_ARGUMENTS.exec(rest)?.[1] : undefined);
    moves.push(say('words', command));
    if (input) moves.push(say('words', `${command} ${input}`, input));
  }
  return moves;
}

export function movesIn(text: string): Move[] {
  const found = (pattern: RegExp) => Array.from(text.matchAll(pattern), ([, word]) => word!);
  const numbers = found(NUMBERED);
  const words = [
    ...found(QUOTED),
    ...found(SHOUTED).filter((word) => word === word.toUpperCase() && /[\p{Lu}\d]/u.test(word)),
    ...(numbers.length > 1 ? numbers : []),
  ];
  return [...commandsIn(text), ...words.map((word) => say('words', word))];
}
