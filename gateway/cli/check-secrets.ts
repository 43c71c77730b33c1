import { isScalar, parseDocument, visit } from 'yaml';
import { replaceSecretsIn } from '../config/command-secrets.ts';
import { placeholder } from '../config/placeholders.ts';
import { isHarmless } from '../config/secret-values.ts';
import type { Platform } from '../core/model.ts';
import { maskAll, maskForLog, nameSecrets } from '../core/secrets.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import type { CheckEvent } from '../runners/check/report.ts';

/** The fields of a finding's steps that can hold the probe, the dialogue or the bot's words. */
const WORDED = /^(say|press|expect|text|equals|button)$/;

interface Settings {
  command: string;
  probe?: string;
  env?: Record<string, string>;
  input?: string[];
  webhook?: { url?: string; verifyToken?: string; appSecret?: string };
}

/** A bot's settings as a saved scenario may hold them, and what each variable that they name stands for. */
export function withoutSecrets<Given extends Settings>(settings: Given, platform: Platform, folder: string) {
  const { command, probe, env, input, webhook } = settings;
  const variables = new Map<string, string>();
  const given = Object.entries({ ...process.env, ...env }).toReversed();

  function refer(value: string, name: string, meaning: string): string {
    if (PLATFORMS[platform].tokenShape?.test(value)) return placeholder('token', platform);
    if (!variables.has(name)) variables.set(name, meaning);
    return `\${env.${name}}`;
  }
  /** A value that came with no name takes that of a variable that has it, or else a new one. */
  function referToUnnamed(value: string, label = 'argument'): string {
    const owner = given.find(([name, other]) => other === value && /^\w+$/.test(name))?.[0];
    const name = owner ?? newName(label, new Map(given));
    given.push([name, value]);
    return refer(value, name, label === 'argument' ? 'an argument of the command' : `the value of ${label}`);
  }
  const option = (value: string | undefined, label: string) =>
    value === undefined || isHarmless(value, folder) ? value : referToUnnamed(value, label);

  const named = Object.entries(env ?? {}).map(([name, value]) => [
    name,
    isHarmless(value, folder) ? value : refer(value, nameFor(name), `as in --env ${name}`),
  ]);
  const reference: Given = {
    ...settings,
    command: replaceSecretsIn(command, folder, referToUnnamed),
    probe: probe === maskForLog(probe ?? '') ? probe : undefined,
    env: env && Object.fromEntries(named),
    input: input?.map((line) => option(line, '--input')),
    webhook: webhook && {
      url:
        !webhook.url || isHarmless(webhook.url, folder)
          ? webhook.url
          : withHiddenPath(webhook.url, referToUnnamed),
      verifyToken: option(webhook.verifyToken, '--verify-token'),
      appSecret: option(webhook.appSecret, '--app-secret'),
    },
  };
  return { reference, variables };
}

const nameFor = (text: string) => text.replace(/\W/g, '_');

function newName(label: string, taken: Map<string, unknown>): string {
  const isVariable = /^[A-Z_]\w*$/.test(label);
  const stem = isVariable ? label : `THREADLAB_${nameFor(label.replace(/^-+/, '')).toUpperCase()}`;
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}_${count}`;
  return name;
}

/** A scenario is checked before it is filled in, so its webhook has to stay a URL. */
function withHiddenPath(url: string, refer: (value: string, label: string) => string): string {
  const { protocol, host, username, password, pathname, search } = new URL(url);
  const login = username || password ? `${refer(`${username}:${password}`, '--webhook login')}@` : '';
  const path = (pathname + search).slice(1);
  return `${protocol}//${login}${host}/${path && refer(path, '--webhook path')}`;
}

/** Drills judge what the bot really said. Its secrets are masked here, on the way to every report. */
export function maskEvent(event: CheckEvent): CheckEvent {
  const masked = maskAll(event);
  if (event.type === 'drill-ended' && masked.type === 'drill-ended' && event.result.finding)
    masked.result.finding!.scenario = withNames(event.result.finding.scenario);
  if (event.type === 'explored' && masked.type === 'explored')
    for (const [index, { scenario }] of event.suite.entries())
      masked.suite[index]!.scenario = withNames(scenario);
  return masked;
}

/** Masked like other text, a scenario would no longer run. */
function withNames(scenario: string): string {
  const text = scenario.replace(/^#.*/gm, maskForLog);
  const document = parseDocument(text);
  let hasChanged = false;
  visit(document, {
    Pair(_, { key, value }) {
      if (String(key) === 'bot') return visit.SKIP;
      if (!WORDED.test(String(key)) || !isScalar(value) || typeof value.value !== 'string') return undefined;
      const named = nameSecrets(value.value);
      hasChanged ||= named !== value.value;
      value.value = named;
      return undefined;
    },
  });
  return hasChanged
    ? document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true })
    : text;
}
