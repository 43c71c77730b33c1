// Follows the tutorial and the recipes as a reader would. What a code block means depends on its language:
// - `console` has commands after "$ ", each followed by what it prints, in which "…" stands for anything.
// - `diff` changes the bot.
// - `sh` installs things and `md` is prose, so they are left out.
// - Any other is a file, which its first line names in a comment. Without a name, it holds a recipe's lines.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { marked } from 'marked';
import { quote } from 'shell-quote';
import { parse } from 'yaml';
import { onCleanup } from '../support/cleanup.ts';
import { CLIENTS } from '../support/databases.ts';
import { CLI, launch, TEST_ENV } from '../support/processes.ts';
import { makeFolder, ROOT, writeFiles } from '../support/workspace.ts';

const { NODE_CLIENTS, PYTHON_WITH_TELEGRAM, TEST_POSTGRES_URL } = process.env;
const ALIAS_OF_BUILD = `alias threadlab=${quote([quote([process.execPath, CLI])])}`;
const exec = promisify(execFile);

/** A page's code blocks, each with the headings above it and the name of its file. */
function blocksOf(page) {
  const blocks = [];
  let section, subsection;
  for (const { type, depth, lang, text } of marked.lexer(readFileSync(join(ROOT, page), 'utf8'))) {
    if (type === 'heading') [section, subsection] = depth === 3 ? [section, text] : [text, undefined];
    const file = /^(?:\/\/|#) (\S+\.\w+)\n/.exec(text)?.[1];
    if (type === 'code') blocks.push({ section, subsection, lang, text, file });
  }
  return blocks;
}

/** Times and the widths of columns differ from run to run. */
const steady = (text) => text.replace(/\d[\d.]* ?m?s\b/g, 'TIME').replace(/\s+/g, ' ');

function assertPrints(output, shown) {
  const printed = steady(output);
  let from = 0;
  for (const part of shown.split('…').map((text) => steady(text).trim())) {
    from = printed.indexOf(part, from);
    assert.ok(from >= 0, `The page shows:\n${shown}\n\nThis lacks "${part}":\n${output}`);
    from += part.length;
  }
}

/** A reader's folder, and their shell, in which `alias` says what `threadlab` is. */
class Reader {
  constructor(botFile, alias = ALIAS_OF_BUILD, env = {}) {
    Object.assign(this, { alias, botFile, env, folder: join(makeFolder(), 'cafe') });
    mkdirSync(this.folder);
  }

  install(names, from = ROOT) {
    writeFiles(this.folder, { 'package.json': { dependencies: { grammy: '*' } } });
    mkdirSync(join(this.folder, 'node_modules'), { recursive: true });
    for (const name of names)
      symlinkSync(join(from, 'node_modules', name), join(this.folder, 'node_modules', name));
  }

  read = (file) => readFileSync(join(this.folder, file), 'utf8');

  async run(command) {
    // A whole check takes too long here, so it is cut down to the one drill that the page names.
    const shortened = command.replace(/threadlab check(?! --only)/, '$& --only rate-limit');
    const script = ['shopt -s expand_aliases', 'exec 2>&1', this.alias, shortened].join('\n');
    const run = launch('bash', ['-c', script], { cwd: this.folder, env: { ...TEST_ENV, ...this.env } });
    return { code: await run.ended, output: run.stdout };
  }

  async follow({ lang, text, file }) {
    if (lang === 'console') await this.#runSession(text);
    else if (lang === 'diff') this.#applyDiff(text);
    else if (lang !== 'sh' && lang !== 'md') {
      assert.ok(file, `This block names no file:\n${text}`);
      writeFiles(this.folder, { [file]: `${text}\n` });
    }
  }

  async #runSession(text) {
    for (const [, command, shown] of text.matchAll(/^\$ (.*)((?:\n(?!\$ ).*)*)/gm)) {
      const { code, output } = await this.run(command);
      assertPrints(output, shown);
      const shouldFail = /[1-9] failed/.test(shown) && !command.includes('--accept');
      assert.equal(code, shouldFail ? 1 : 0, `${command}\n${output}`);
    }
  }

  #applyDiff(text) {
    const side = (otherSign) =>
      text
        .split('\n')
        .filter((line) => !line.startsWith(otherSign))
        .map((line) => line.slice(1))
        .join('\n');
    const source = this.read(this.botFile);
    assert.ok(source.includes(side('+')), `The bot lacks the lines that this changes:\n${text}`);
    writeFiles(this.folder, { [this.botFile]: source.replace(side('+'), () => side('-')) });
  }
}

describe('the tutorial', () => {
  const blocks = blocksOf('docs/tutorial.md');

  async function followIn(language, reader) {
    for (const block of blocks)
      if (!block.subsection || block.subsection === language) await reader.follow(block);
    assert.match(reader.read('check.html'), /Cocoa/);
  }

  it('leads from a first check to a fixed bug in Node', async () => {
    const reader = new Reader('bot.mjs');
    reader.install(['grammy']);
    await followIn('In Node', reader);
  });

  it('does so in Python through npx, up to the workflow, and leaves nothing of npm’s', async function () {
    if (!PYTHON_WITH_TELEGRAM) this.skip();
    const alias = blocks.find(({ text }) => text.startsWith('alias ')).text;
    const [, npx, tarball] = /'(npx .*\.\/(\S+\.tgz) threadlab)'/.exec(alias);
    const reader = new Reader('bot.py', alias, {
      npm_config_cache: makeFolder(),
      npm_config_offline: 'true',
    });
    const { folder } = reader;
    // The package's script would rebuild dist/ under other suites.
    const packed = await exec('npm', ['pack', '--ignore-scripts', '--pack-destination', folder], {
      cwd: ROOT,
    });
    renameSync(join(folder, packed.stdout.trim()), join(folder, tarball));
    await exec(PYTHON_WITH_TELEGRAM, ['-m', 'venv', '--system-site-packages', '--without-pip', '.venv'], {
      cwd: folder,
    });
    writeFiles(folder, { 'requirements.txt': 'python-telegram-bot\n' });

    await followIn('In Python', reader);

    const { steps } = parse(reader.read('.github/workflows/bot.yml')).jobs.bot;
    const [test, check] = steps.map(({ run }) => run).filter((run) => run?.startsWith(npx));
    assert.equal(test, `${npx} test`);
    const { code, output } = await reader.run(check);
    assert.equal(code, 0, output);
    assert.match(output, /warn +rate-limit/);
    for (const name of ['package.json', 'package-lock.json', 'node_modules'])
      assert.ok(!existsSync(join(folder, name)), name);
  });
});

describe('the recipes', () => {
  const [frame, ...blocks] = blocksOf('docs/recipes.md');

  /** Puts an empty database in the place of the page's. */
  async function withOwnDatabase(text) {
    const [server, url] = [await CLIENTS.pg(TEST_POSTGRES_URL), new URL(TEST_POSTGRES_URL)];
    const name = `test_${randomUUID().replaceAll('-', '')}`;
    await server.query(`CREATE DATABASE ${name}`);
    onCleanup(() => server.query(`DROP DATABASE ${name} WITH (FORCE)`));
    url.pathname = name;
    const [shown, host] = /postgres:\/\/\S+@([^/]+)\/\w+/.exec(text);
    return text.replace(shown, url.href).replace(`"${host}"`, `"${url.host}"`);
  }

  for (const recipe of new Set(blocks.map(({ section }) => section))) {
    it(recipe, async function () {
      const own = blocks.filter(({ section }) => section === recipe);
      const imports = (name) => own.some(({ text }) => text.includes(`from '${name}'`));
      if ((imports('pg') && !TEST_POSTGRES_URL) || (imports('openai') && !NODE_CLIENTS)) this.skip();
      assert.ok(own.some(({ lang }) => lang === 'console'));

      const reader = new Reader(frame.file);
      reader.install(['grammy', 'lowdb', 'pg']);
      if (imports('openai')) reader.install(['openai'], NODE_CLIENTS);
      for (const block of own) {
        if (block.lang === 'js' && !block.file)
          await reader.follow({ ...frame, text: frame.text.replace(/\/\/ The recipe.*/, () => block.text) });
        else if (block.text.includes('postgres://'))
          await reader.follow({ ...block, text: await withOwnDatabase(block.text) });
        else await reader.follow(block);
      }
    });
  }
});
