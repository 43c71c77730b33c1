import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'shell-quote';
import { knownSecrets } from '../core/secrets.ts';
import { isHarmless, isPlainText } from './secret-values.ts';

/** An operator or a word, as it is written. shell-quote reads a word, but does not say where it stood. */
const TOKEN = /[;&|()<>\n]+|(?:[^\s;&|()<>'"\\]|\\[^]|'[^']*'|"(?:[^"\\]|\\[^])*")+/g;
const OPERATOR = /^[;&|()<>\n]/;
/** The `NAME=` of a variable, or the `--name=` of an option. */
const LABEL = /^(-{0,2}[a-z_][\w-]*)\\?=(?!\\?=|$)/i;
const OPTION = /^--[a-z][\w-]*$/i;
/** The shell's own variables, which hold no value here. */
const EXPANSION = /(?<!\\)(\$\w+|\$\{\w+\})/;

/**
 * Rewrites each value in a shell command that may be a secret. `label` is the variable or the option that it is given
 * to. Plain words stand for programs, scripts and modules, up to the bot's own file or `--`.
 */
export function replaceSecretsIn(
  command: string,
  folder: string,
  replace: (value: string, label: string | undefined) => string,
): string {
  let [previous, isArgument] = ['', false];
  return command.replace(TOKEN, (token) => {
    const [prefix = '', label = OPTION.exec(previous)?.[0]] = LABEL.exec(token) ?? [];
    const written = token.slice(prefix.length);
    const isValue = label !== undefined || isArgument;
    if (OPERATOR.test(token) || previous === 'cd') isArgument = false;
    else if (token === '--' || (!label && isScript(read(written), folder))) isArgument = true;
    previous = token;
    if (OPERATOR.test(token) || OPTION.test(token)) return token;

    const rewrite = (part: string) => {
      const value = read(part);
      const isName = isPlainText(value) && (!isValue || isModule(value, folder));
      const isKept = isHarmless(value, folder) || (isName && knownSecrets.findIn(value).length === 0);
      return isKept ? part : replace(value, label);
    };
    // Double quotes are closed around each expansion, so that the text between two is a word of its own.
    const mark = /^"[^"]*"$/.test(written) ? '"' : '';
    if (!EXPANSION.test(written) || (!mark && /['"]/.test(written))) return prefix + rewrite(written);
    const parts = (mark ? written.slice(1, -1) : written).split(EXPANSION).map((part) => mark + part + mark);
    const rewritten = parts.map((part, index) => (index % 2 === 0 ? rewrite(part) : part));
    return rewritten.every((part, index) => part === parts[index]) ? token : prefix + rewritten.join('');
  });
}

/** The text that a word stands for. Threadlab's placeholders and the shell's variables stay as they are. */
function read(written: string): string {
  try {
    const words = parse(written.replace(/(?<!^|\\)#/g, '\0'), (name) => `\${${name}}`);
    const texts = words.map((word) =>
      typeof word === 'string' ? word : 'pattern' in word ? word.pattern : '',
    );
    return texts.join('').replaceAll('\0', '#');
  } catch {
    // shell-quote refuses an unfinished "${", which the shell will report.
    return written;
  }
}

const isScript = (word: string, folder: string) =>
  /\.([cm]?[jt]s|py|rb|php|jar)$/.test(word) && existsSync(resolve(folder, word));

const isModule = (word: string, folder: string) =>
  existsSync(join(folder, 'node_modules', word.split('/')[0]!));
