// The keys that a bot is given for the stand-in model, by the names under which it looks for them.
import type { SourceFacts } from '../../bots/source-facts.ts';
import { PLATFORM_IDS } from '../../core/platform-ids.ts';
import { MAKERS } from './variables.ts';

/** Some bots check how a key begins, and that it is long. */
const PREFIXES: [name: RegExp, prefix: string][] = [
  [/ANTHROPIC|CLAUDE/, 'sk-ant-'],
  [/ROUTER/, 'sk-or-'],
  [/GROQ/, 'gsk_'],
  [/GEMINI|GOOGLE/, 'AIza'],
];
const MARK = 'threadlab-stand-in-key-for-no-real-model';

const KEY_NAME = new RegExp(
  `(^|_)(${MAKERS})_?([A-Z\\d]+_)?(API_?)?(KEY|TOKEN)$|^(API_)?KEY_(${MAKERS})$|^GOOGLE_API_KEY$`,
);
/** These hold a platform's token, or name a setting. */
const OTHER_NAME = new RegExp(`BOT_|(MAX|PER|PAD|STOP)_|${PLATFORM_IDS.join('|')}`, 'i');
/** As in `apiKey: process.env.NAME` and `api_key=os.environ["NAME"]`. */
const PASSED_AS_KEY =
  /api_?key["']?\s*[:=]\s*[\w.]{0,30}(?:env\.|(?:env|environ|get)\s*[[(]\s*["'`])(\w{1,60})/gi;
const USES_MODEL =
  /openai|anthropic|genai|generativeai|generativelanguage|@ai-sdk|groq|mistral|litellm|chat\/completions/i;

/** The names that each library reads by itself, so that the bot's code need not have them. */
const LIBRARY_KEYS: [library: RegExp, names: string[]][] = [
  [/openai|from agents import/i, ['OPENAI_API_KEY']],
  [/AzureOpenAI|AzureChatOpenAI/, ['AZURE_OPENAI_API_KEY']],
  [/@ai-sdk\/azure/, ['AZURE_API_KEY']],
  [/anthropic/i, ['ANTHROPIC_API_KEY']],
  [/genai|generativeai/i, ['GEMINI_API_KEY']],
  [/langchain.google.genai/, ['GOOGLE_API_KEY']],
  [/@ai-sdk\/google/, ['GOOGLE_GENERATIVE_AI_API_KEY']],
  [/groq/i, ['GROQ_API_KEY']],
  [/mistral/i, ['MISTRAL_API_KEY']],
  [/deepseek/i, ['DEEPSEEK_API_KEY']],
  [/openrouter/i, ['OPENROUTER_API_KEY']],
  [/@ai-sdk\/xai/, ['XAI_API_KEY']],
  [/litellm|pydantic_ai|init_chat_model/, ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'GEMINI_API_KEY']],
];
/** Azure's client does not start without these. */
const AZURE_SETTINGS = {
  AZURE_OPENAI_ENDPOINT: 'https://stand-in.openai.azure.com',
  OPENAI_API_VERSION: '2024-10-21',
};

export const standInKeyFor = (name: string) =>
  `${PREFIXES.find(([pattern]) => pattern.test(name))?.[1] ?? 'sk-'}${MARK}`;

export const holdsStandInKey = (text: string) => text.includes(MARK);

const usesModel = (source: SourceFacts) => source.includes(USES_MODEL);

const isKeyName = (name: string) => KEY_NAME.test(name.toUpperCase()) && !OTHER_NAME.test(name.toUpperCase());

/** What to give a bot that mentions the names in `wanted`. `lacks` says whether it has no real value for one. */
export function modelVariables(
  source: SourceFacts,
  wanted: string[],
  lacks: (name: string) => boolean,
): Record<string, string> {
  const names = [
    ...wanted.filter(isKeyName),
    ...(usesModel(source) ? source.captures(PASSED_AS_KEY) : []),
    ...LIBRARY_KEYS.flatMap(([library, own]) => (source.includes(library) ? own : [])),
  ];
  // A bot may choose its provider by which key is set, so one that has a key is given another only if it fails to start.
  const hasKey = (name: string) => isKeyName(name) && !lacks(name);
  const keys = names.some(hasKey) ? [] : names.map((name) => [name, standInKeyFor(name)] as const);
  const azure = names.includes('AZURE_OPENAI_API_KEY') ? Object.entries(AZURE_SETTINGS) : [];
  return Object.fromEntries([...keys, ...azure].filter(([name]) => lacks(name)));
}

/** Of the variables that a failed start has named, one that is a model's key. */
export const keyAmong = (names: string[], source: SourceFacts) =>
  names.find(isKeyName) ??
  (usesModel(source)
    ? names.find((name) => /(^|_)(API_?)?KEY$/.test(name) && !OTHER_NAME.test(name))
    : undefined);
