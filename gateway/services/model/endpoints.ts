// How a call to a model is known: by its path and the shape of its body, whatever its host.
import type { ModelCallKind } from '../../config/rules.ts';
import type { Intercepts } from '../../network/intercepts.ts';

export type Fields = Record<string, unknown>;

export const listOf = (value: unknown): unknown[] =>
  value === undefined || value === null ? [] : [value].flat();

/** Whose wire format a call has. */
export type Dialect = 'openai' | 'anthropic' | 'gemini' | 'ollama';

interface EndpointShape {
  kind: ModelCallKind;
  dialect: Dialect;
  /** How the path ends. */
  path: string;
  /** The fields that its body has. Without them it is a GET. "a|b" stands for either. */
  needs?: string[];
  /** Other APIs have such a path too, so it counts only at a host of models. */
  isCommon?: boolean;
}

const GEMINI_MODEL = '/(models|tunedModels)/[^/:]+(:|%3A)';

const ENDPOINTS = {
  chat: { kind: 'chat', dialect: 'openai', path: '/chat/completions', needs: ['messages'] },
  completions: { kind: 'chat', dialect: 'openai', path: '/completions', needs: ['model', 'prompt'] },
  responses: { kind: 'chat', dialect: 'openai', path: '/responses', needs: ['model|prompt', 'input|prompt'] },
  embeddings: { kind: 'embeddings', dialect: 'openai', path: '/embeddings', needs: ['input'] },
  transcription: {
    kind: 'transcription',
    dialect: 'openai',
    path: '/audio/(transcriptions|translations)',
    needs: ['file|url'],
  },
  speech: { kind: 'speech', dialect: 'openai', path: '/audio/speech', needs: ['input'] },
  image: {
    kind: 'image',
    dialect: 'openai',
    path: '/images/(generations|edits|variations)',
    needs: ['prompt|image'],
  },
  moderation: { kind: 'moderation', dialect: 'openai', path: '/moderations', needs: ['input'] },
  models: { kind: 'models', dialect: 'openai', path: '/v1/models' },
  messages: { kind: 'chat', dialect: 'anthropic', path: '/v1/messages', needs: ['model', 'messages'] },
  messageTokens: {
    kind: 'tokens',
    dialect: 'anthropic',
    path: '/v1/messages/count_tokens',
    needs: ['messages'],
  },
  gemini: {
    kind: 'chat',
    dialect: 'gemini',
    path: `${GEMINI_MODEL}(stream)?generateContent`,
    needs: ['contents'],
  },
  geminiEmbeddings: {
    kind: 'embeddings',
    dialect: 'gemini',
    path: `${GEMINI_MODEL}(embedContent|batchEmbedContents)`,
    needs: ['content|requests'],
  },
  geminiTokens: { kind: 'tokens', dialect: 'gemini', path: `${GEMINI_MODEL}countTokens`, needs: [] },
  geminiModels: { kind: 'models', dialect: 'gemini', path: '/v1beta/models' },
  ollamaChat: { kind: 'chat', dialect: 'ollama', path: '/api/chat', needs: ['model', 'messages'] },
  ollamaGenerate: { kind: 'chat', dialect: 'ollama', path: '/api/generate', needs: ['model', 'prompt'] },
  ollamaEmbeddings: {
    kind: 'embeddings',
    dialect: 'ollama',
    path: '/api/embed(dings)?',
    needs: ['model', 'input|prompt'],
  },
  ollamaModels: { kind: 'models', dialect: 'ollama', path: '/api/tags', isCommon: true },
  otherModels: { kind: 'models', dialect: 'openai', path: '/models', isCommon: true },
} satisfies Record<string, EndpointShape>;

export type Endpoint = EndpointShape & { name: keyof typeof ENDPOINTS };

const ALL = Object.entries(ENDPOINTS).map(([name, shape]) => ({ name, ...shape })) as Endpoint[];

export const OLLAMA_PORT = 11_434;
/** Where the stand-in's pictures are. The name is reserved, so it can be no real host's. */
export const FILES_HOST = 'stand-in.threadlab.invalid';

/** The hosts that serve nothing but models. A * stands for one part of a name. */
export const MODEL_HOSTS = [
  'api.openai.com',
  '*.openai.azure.com',
  '*.services.ai.azure.com',
  'api.anthropic.com',
  'generativelanguage.googleapis.com',
  'openrouter.ai',
  'api.groq.com',
  'api.deepseek.com',
  'api.mistral.ai',
  'api.x.ai',
  'api.together.xyz',
  'api.fireworks.ai',
  'api.perplexity.ai',
  'api.cerebras.ai',
];

const HOST_PATTERN = [...MODEL_HOSTS, FILES_HOST]
  .map((host) => host.replaceAll('.', '\\.').replace('*', String.raw`[\w-]+`))
  .join('|');
const MODEL_ORIGIN = `^https?://((${HOST_PATTERN})|[^/]+:${OLLAMA_PORT})/`;

export const MODEL_INTERCEPTS: Intercepts = {
  urls: [
    MODEL_ORIGIN,
    `^[^?]*(${ALL.flatMap(({ path, isCommon }) => (isCommon ? [] : path)).join('|')})/?(\\?|$)`,
  ],
  addresses: [`^(${HOST_PATTERN}):443$`, `:${OLLAMA_PORT}$`],
};

export const isModelHost = ({ origin }: URL) => new RegExp(MODEL_ORIGIN, 'i').test(`${origin}/`);

export const isProvider = ({ hostname }: URL) => new RegExp(`^(${HOST_PATTERN})$`, 'i').test(hostname);

/** The endpoints that a call could be for, going by its method and its path. */
export const endpointsAt = (method: string, url: URL, isAtModelHost: boolean): Endpoint[] =>
  ALL.filter(
    ({ path, needs, isCommon }) =>
      method === (needs ? 'POST' : 'GET') &&
      (isAtModelHost || !isCommon) &&
      new RegExp(`${path}/?$`, 'i').test(url.pathname),
  );

/** The first field that a body lacks for an endpoint. */
export const lackedField = ({ needs = [] }: Endpoint, body: Fields) =>
  needs.find((names) => names.split('|').every((name) => (body[name] ?? undefined) === undefined));
