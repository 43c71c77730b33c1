// Turns the fields of a schema into a command's argument and options, and what was typed back into fields.
import { Option, type Command } from 'commander';
import { parse } from 'yaml';
import { z } from 'zod';

type Fields = Record<string, z.ZodType>;

/** `--json` asks for the answer as JSON. */
const RENAMED: Record<string, string> = { json: 'json-value' };

const kebab = (name: string) => name.replace(/[A-Z]/g, '-$&').replaceAll('_', '-').toLowerCase();
const innerOf = (field: z.ZodType) => (field instanceof z.ZodOptional ? field.unwrap() : field);

function parseYaml(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    return text;
  }
}

/** The first reading that the field accepts, so that `007` and `{"a": 1}` stay text wherever text is meant. */
function valueOf(field: z.ZodType, typed: string[]): unknown {
  const text = typed.join(' ');
  const isStructured = /^\s*[[{]/.test(text);
  const readings =
    innerOf(field) instanceof z.ZodArray && !/^\s*\[/.test(text)
      ? [typed, typed.map(parseYaml)]
      : isStructured
        ? [parseYaml(text), text]
        : [text, parseYaml(text)];
  const isOfItsType = (reading: unknown) =>
    field
      .safeParse(reading)
      .error?.issues.every(({ code, path }) => code !== 'invalid_type' || path.length > 0);
  // Where none is accepted, the mistake is best told of one that has the right type.
  return readings.find((reading) => field.safeParse(reading).success) ?? readings.find(isOfItsType) ?? text;
}

/** A switch has two forms, and the help shows the one that changes something. */
function optionsFor(flag: string, field: z.ZodType): Option[] {
  const [inner, { description }] = [innerOf(field), field];
  if (inner instanceof z.ZodBoolean) {
    const whenOff = /^With false, (.*)/.exec(description ?? '')?.[1];
    return [
      new Option(`--${flag}`, description).hideHelp(whenOff !== undefined),
      new Option(`--no-${flag}`, whenOff).hideHelp(whenOff === undefined),
    ];
  }
  const gather = (text: string, earlier: string[] = []) =>
    inner instanceof z.ZodArray ? [...earlier, text] : [text];
  return [new Option(`--${flag} <value>`, description).argParser(gather)];
}

/** Gives what reads the fields, once the command line has been parsed. */
export function addFields(command: Command, fields: Fields, main?: string): () => Record<string, unknown> {
  if (main) command.argument(`[${kebab(main)}...]`, fields[main]?.description);
  const options = Object.entries(fields).map(([name, field]) => {
    const added = optionsFor(RENAMED[name] ?? kebab(name), field);
    for (const option of added) command.addOption(name === main ? option.hideHelp() : option);
    return { name, field, option: added[0]! };
  });
  return () =>
    Object.fromEntries(
      options.flatMap(({ name, field, option }) => {
        const words = name === main && command.args.length > 0 ? command.args : undefined;
        const typed: string[] | boolean | undefined = words ?? command.getOptionValue(option.attributeName());
        return typed === undefined ? [] : [[name, Array.isArray(typed) ? valueOf(field, typed) : typed]];
      }),
    );
}
