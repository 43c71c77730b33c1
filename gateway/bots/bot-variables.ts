import { randomBytes, randomInt } from 'node:crypto';
import { resolve } from 'node:path';
import { quote } from 'shell-quote';
import { globSync } from 'tinyglobby';
import { Project } from '../config/detect/project.ts';
import { fillPlaceholders, type BotAccess } from '../config/placeholders.ts';
import type { BotConfig } from '../config/schema.ts';
import { learnSecret } from '../config/secret-values.ts';
import { findSampleValue, readVariablesOf } from '../config/variables.ts';
import { ALL_PLATFORMS, PLATFORMS } from '../platforms/registry.ts';
import type { BotFacts } from '../platforms/shared/wire-platform.ts';
import { keyAmong, modelVariables, standInKeyFor } from '../services/model/keys.ts';
import { SourceFacts } from './source-facts.ts';

/** These names could be any service's, so a value that they hold is kept. */
const ANY_TOKEN = /^(API_|ACCESS_)?TOKEN$/;
const PLACEHOLDER = /^$|^[<[{]|your|here|xxx|change|replace|example|\.\.\.|^\W*(\w+[ _-])?token\W*$/i;
/** A real key is so long that it may hold a placeholder's word by chance. */
const SHORTEST_REAL_KEY = 32;
const OTHER_SERVICE =
  /OPENAI|ANTHROPIC|CLAUDE|GEMINI|GOOGLE|GROQ|GPT|HUGGING|REPLICATE|GIT|NPM|SLACK|DISCORD|TWI(TTER|LIO|TCH)|NOTION|STRIPE|PAY|PROVIDER|SENTRY|NGROK|AWS|AZURE|REDIS|WEATHER|JWT|CSRF|REFRESH|VERIF|WEBHOOK|SECRET_TOKEN|TOKENS|TOKENIZ|MAX_|(^|_)(HF|GH|DB|VK)_|_(FILE|PATH|URL|TTL|LIMIT)$/i;
const TOKEN_COMPLAINT =
  /(empty|missing|no|invalid|provide|set|need)\b.{0,30}token|token.{0,40}(required|missing|invalid|empty|must|not (set|provided|defined|found))/i;
const OWNER_ID = /(^|_)(ADMIN|OWNER)S?_(\w+_)?IDS?$/;
/** It is no simulated user's, so they all stay ordinary users. */
const NOBODYS_ID = '1';
/** An example with an absolute path could lead the bot to its owner's real data. */
const OUTSIDE_PATH = /^(~|\/|[a-z]:[/\\])|:\/{4}|^file:\/|\.\.[/\\]/i;
const PORT_DENIED = /listen EACCES|bind.{0,60}permission denied/i;
/** The code may be edited between starts, and yet a quick restart should not wait for it to be read. */
const READ_AGAIN_MS = 5000;
/** No bot needs more, and each costs a start. */
const MAX_SUPPLIED = 3;
const SETTINGS_FILES = ['**/*.{json,jsonc,yml,yaml,toml,ini,cfg,conf,txt,properties,xml,sh,env}', '**/.env*'];
const MAX_SETTINGS_FILES = 200;

/** The last run in this process that each bot failed in, so that later scenarios and drills need no failed start. */
const lacking = new Map<string, BotVariables>();

/**
 * The variables that a bot is given beyond its config: the simulator's token in place of a real one, and whatever
 * its platform would have issued and it lacks.
 */
export class BotVariables implements BotFacts {
  project: Project;
  private readAt = performance.now();
  private facts?: SourceFacts;
  /** What the bot sees, whether it is given it or loads it from a file. */
  private values: Record<string, string | undefined> = {};
  private given: Record<string, string> = {};
  /** The names that failed starts have shown it to need for a token. */
  private readonly supplied: string[] = [];
  /** The same for the id of its owner. */
  private readonly ownerIds: string[] = [];
  /** The same for any other variable, with the value that the project gives as an example. */
  private readonly samples: Record<string, string> = {};
  /** The same for a model's key. */
  private readonly modelKeys: string[] = [];
  private readonly key: string;
  private port?: string;
  private readonly madeUp = randomBytes(16).toString('hex');

  constructor(
    readonly bot: BotConfig,
    private readonly workspaceFolder: string,
  ) {
    this.project = new Project(resolve(workspaceFolder, bot.cwd ?? '.'));
    this.key = JSON.stringify([workspaceFolder, bot]);
    const earlier = lacking.get(this.key);
    if (!earlier) return;
    this.supplied.push(...earlier.supplied);
    this.ownerIds.push(...earlier.ownerIds);
    this.modelKeys.push(...earlier.modelKeys);
    Object.assign(this.samples, earlier.samples);
  }

  get source(): SourceFacts {
    return (this.facts ??= new SourceFacts(this.project));
  }

  valueOf(name: RegExp): string | undefined {
    return Object.entries({ ...this.values, ...this.given }).find(
      ([key, value]) => value && name.test(key),
    )?.[1];
  }

  search(pattern: RegExp): string | undefined {
    const { project } = this;
    const findIn = (texts: (string | undefined)[]) =>
      texts.map((text) => pattern.exec(text ?? '')?.[0]).find(Boolean);
    const ignore = ['**/{node_modules,.git,.venv,venv,.threadlab}/**'];
    const settings = () => globSync(SETTINGS_FILES, { cwd: project.folder, deep: 3, dot: true, ignore });
    return (
      findIn([...Object.values({ ...this.values, ...this.given }), this.bot.command]) ??
      findIn(project.sources.map(({ text }) => text)) ??
      findIn(
        settings()
          .slice(0, MAX_SETTINGS_FILES)
          .map((path) => project.read(path)),
      )
    );
  }

  /** The bot as it is launched. A real token that its command repeats is swapped there too, so that the two agree. */
  forLaunch(bot: BotConfig, access: BotAccess): BotConfig {
    const given = this.choose(access);
    let { command } = bot;
    for (const [name, value] of Object.entries(given)) {
      const own = this.values[name]?.trim();
      if (own && ALL_PLATFORMS.some(({ tokenShape }) => tokenShape?.test(own)))
        command = command?.replaceAll(own, value).replaceAll(quote([own]), value);
    }
    return { ...bot, command, env: { ...bot.env, ...given } };
  }

  /** What to lay over the bot's environment. A `.env` loader leaves a variable that is set alone. */
  private choose(access: BotAccess): Record<string, string> {
    const { bot } = this;
    const { values, declared } = readVariablesOf(bot, this.workspaceFolder);
    for (const [name, value] of Object.entries(bot.env)) values[name] = fillPlaceholders(value, access);
    [this.values, this.given] = [values, {}];
    if (performance.now() - this.readAt > READ_AGAIN_MS)
      [this.project, this.facts, this.readAt] = [
        new Project(this.project.folder),
        undefined,
        performance.now(),
      ];
    const { given, source } = this;
    const wanted = [...new Set([...source.variables, ...declared, ...source.words])];
    const lacks = (name: string) => {
      const value = values[name] ?? '';
      return !bot.env[name] && value.length < SHORTEST_REAL_KEY && PLACEHOLDER.test(value);
    };
    Object.assign(given, modelVariables(source, wanted, lacks));
    for (const name of this.modelKeys.filter(lacks)) given[name] = standInKeyFor(name);
    if (bot.handler) return given;
    const names = [...new Set([...Object.keys(values), ...wanted])];
    const isOpen = (name: string) => !(name in given) && !bot.env[name];

    for (const { id, tokenShape, variables } of [
      ...bot.platforms.map((each) => PLATFORMS[each]),
      ...ALL_PLATFORMS,
    ]) {
      const issued = access[id];
      if (!issued || !variables) continue;
      const isNamed = (name: string) => variables.token.test(name.toUpperCase());
      const isReal = (name: string) => !(name in given) && tokenShape?.test(values[name]?.trim() ?? '');
      const holders = names.filter(isReal).toSorted((a, b) => Number(isNamed(b)) - Number(isNamed(a)));
      // Two tokens are two bots, so they stay apart.
      const tokens = [...new Set(holders.map((name) => values[name]))];
      const tokenAt = (index: number) =>
        (index > 0 && variables.spareToken?.(issued.token, index)) || issued.token;
      for (const name of holders) given[name] = tokenAt(tokens.indexOf(values[name]));

      const isLacking = (name: string) => wanted.includes(name) && PLACEHOLDER.test(values[name] ?? '');
      for (const name of names.filter(isOpen)) {
        const isTokens = isNamed(name) && (isLacking(name) || values[name] !== undefined);
        if (isTokens || (bot.platforms.includes(id) && ANY_TOKEN.test(name) && isLacking(name)))
          given[name] = issued.token;
      }
      const hasOwn = Object.keys(given).some((name) => source.variables.has(name));
      for (const [index, name] of this.supplied.entries())
        given[name] ??= tokenAt(index > 0 || hasOwn ? tokens.length + index + 1 : 0);

      // The bot's code may have a version of its own to fall back on, which must then be the one that is tested.
      for (const [pattern, value] of bot.platforms.includes(id) ? (variables.defaults ?? []) : [])
        for (const name of [...source.variables].filter((each) => pattern.test(each) && !values[each]))
          if (!source.hasFallbackFor(name))
            given[name] = findSampleValue(bot, this.workspaceFolder, name)?.value ?? value;

      for (const [field, pattern] of Object.entries(variables.others ?? {})) {
        const matching = names.filter((name) => pattern.test(name));
        if (matching.length === 0) continue;
        // A bot may drop what names another id than the one in its code. A placeholder there is no id.
        const constant = source.constant(pattern);
        const value =
          matching.map((name) => values[name]).find(Boolean) ??
          Reflect.get(bot.webhook ?? {}, field) ??
          (/^\d+$/.test(constant ?? '') ? constant : undefined) ??
          Reflect.get(issued, field) ??
          constant ??
          `${field}-${this.madeUp}`;
        learnSecret(field in issued ? '' : value, this.project.folder);
        for (const name of matching.filter(isOpen)) given[name] = values[name] || value;
      }
    }
    for (const name of this.ownerIds.filter((each) => !values[each])) given[name] = NOBODYS_ID;
    for (const [name, value] of Object.entries(this.samples)) if (!values[name]) given[name] = value;
    // A host such as Heroku sets it, so a Procfile counts on it.
    if (/\$\{?PORT\b/.test(bot.command ?? '') && !values.PORT) this.port ??= anyPort();
    if (this.port) given.PORT = this.port;
    return given;
  }

  /** The variables that it reads and lacks, and that its last output names. */
  lackedIn(output: string[], missed: Set<string>): string[] {
    const named = new Set<string>(output.slice(-100).join('\n').match(/\w+/g));
    return [...new Set([...missed, ...this.source.variables])].filter(
      (name) =>
        named.has(name) &&
        /^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(name) &&
        !/^(NODE|ERR|THREADLAB)_/.test(name) &&
        !(name in this.given) &&
        !this.values[name],
    );
  }

  /** After a start that failed, finds a variable for want of which it did. Says what the next start is given. */
  supplyMissing(output: string[], missed: Set<string>): string | undefined {
    lacking.set(this.key, this);
    const key = keyAmong(this.lackedIn(output, missed), this.source);
    if (key && !this.modelKeys.includes(key)) {
      this.modelKeys.push(key);
      return `It lacked ${key}, so it was started again with a key for the stand-in model there.`;
    }
    if (this.bot.handler) return undefined;
    const text = output.slice(-100).join('\n');
    const read = [...new Set([...missed, ...this.source.variables])];
    const isUnset = (name: string) => !(name in this.given) && PLACEHOLDER.test(this.values[name] ?? '');
    const named = new Set<string>(text.match(/\w+/g));
    if (!this.port && !this.bot.env.PORT && read.includes('PORT')) {
      if (
        PORT_DENIED.test(text) ||
        (isUnset('PORT') && /KeyError: 'PORT'|PORT.{0,30}(required|not set)/.test(text))
      ) {
        this.port = anyPort();
        return `It had no port that it may listen on, so it was started again with PORT=${this.port}.`;
      }
    }
    const owner = this.lackedIn(output, missed).find((each) => OWNER_ID.test(each));
    if (owner && !OTHER_SERVICE.test(owner) && !this.ownerIds.includes(owner)) {
      this.ownerIds.push(owner);
      return `It lacked ${owner}, so it was started again with an id there that is no user’s. To chat as its owner, set that to a pinned user’s id.`;
    }
    for (const name of this.lackedIn(output, missed).filter((each) => !/TOKEN|KEY|SECRET|PASS/.test(each))) {
      const sample = name in this.samples ? undefined : findSampleValue(this.bot, this.workspaceFolder, name);
      if (!sample || PLACEHOLDER.test(sample.value) || OUTSIDE_PATH.test(sample.value)) continue;
      this.samples[name] = sample.value;
      return `It lacked ${name}, so it was started again with the value that ${sample.file} gives it.`;
    }
    if (this.supplied.length >= MAX_SUPPLIED || !this.bot.platforms.some((id) => PLATFORMS[id].variables))
      return undefined;
    const candidates = [...read, ...[...named].filter((word) => /^[A-Z\d]+(_[A-Z\d]+)+$/.test(word))].filter(
      (name) => isUnset(name) && !OTHER_SERVICE.test(name) && !/^(ERR|THREADLAB|NODE)_/.test(name),
    );
    const tokens = candidates.filter((name) => /TOKEN/i.test(name));
    // A library that says only that its token is empty leaves the name to be found among those that were read.
    const name =
      tokens.find((each) => named.has(each) && (read.includes(each) || TOKEN_COMPLAINT.test(text))) ??
      (TOKEN_COMPLAINT.test(text) || named.has('NoneType')
        ? (tokens[0] ??
          (TOKEN_COMPLAINT.test(text)
            ? candidates.find((each) => /KEY|SECRET|BOT$|API$/i.test(each))
            : undefined))
        : undefined);
    if (!name) return undefined;
    this.supplied.push(name);
    return `It lacked ${name}, so it was started again with the simulator’s token there.`;
  }
}

/** Below the range from which the system takes ports for outgoing connections. */
const anyPort = () => String(randomInt(20_000, 30_000));
