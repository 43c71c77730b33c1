// What a bot's settings, variables and code say of the model that it uses.
import type { BotConfig } from '../../config/schema.ts';
import { readVariablesOf } from '../../config/variables.ts';
import { isAllowed, type Target } from '../../core/allowed.ts';
import { targetOfUrl } from '../../network/intercepts.ts';
import { MODEL_HOSTS, OLLAMA_PORT } from './endpoints.ts';

export const MAKERS =
  'OPEN_?AI|ANTHROPIC|CLAUDE|GEMINI|GENAI|GENERATIVE|OPEN_?ROUTER|GROQ|DEEP_?SEEK|MISTRAL|XAI|GROK|TOGETHER|FIREWORKS|PERPLEXITY|CEREBRAS|OLLAMA|(CHAT_?)?GPT|LLM|AI|MODEL';
const ADDRESS_NAME = new RegExp(`(^|_)(${MAKERS})_(\\w+_)?(URL|BASE|ENDPOINT|HOST)$`, 'i');

/** The servers that the bot's variables name as its model's. */
export function modelAddressesOf(bot: BotConfig, workspaceFolder: string): Target[] {
  return Object.entries(readVariablesOf(bot, workspaceFolder).values).flatMap(([name, value = '']) =>
    ADDRESS_NAME.test(name) && /^https?:\/\//i.test(value) && URL.canParse(value)
      ? targetOfUrl(new URL(value))
      : [],
  );
}

/** Whether the bot is allowed a host of models: a well-known one, or one that its variables name. */
export function mayReachRealModel(bot: BotConfig, workspaceFolder: string): boolean {
  const { network } = bot;
  if (!network || network === 'open') return network === 'open';
  const isKnown = (entry: string) =>
    MODEL_HOSTS.some((host) => host.startsWith('*') && entry.replace(/:\d+$/, '').endsWith(host.slice(1)));
  const targets = [
    ...MODEL_HOSTS.map((host) => ({ host, port: 443 })),
    { host: 'localhost', port: OLLAMA_PORT },
    ...modelAddressesOf(bot, workspaceFolder),
  ];
  return network.allow.some(isKnown) || targets.some((target) => isAllowed(network.allow, target));
}
