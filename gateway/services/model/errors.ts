import { jsonReply, type Reply } from '../reply.ts';
import type { Dialect } from './endpoints.ts';

/** By status, what OpenAI, Anthropic and Gemini call an error. */
const NAMES: Record<number, [openai: string, anthropic: string, gemini: string]> = {
  400: ['invalid_request_error', 'invalid_request_error', 'INVALID_ARGUMENT'],
  401: ['invalid_request_error', 'authentication_error', 'UNAUTHENTICATED'],
  403: ['invalid_request_error', 'permission_error', 'PERMISSION_DENIED'],
  404: ['invalid_request_error', 'not_found_error', 'NOT_FOUND'],
  413: ['invalid_request_error', 'request_too_large', 'INVALID_ARGUMENT'],
  429: ['requests', 'rate_limit_error', 'RESOURCE_EXHAUSTED'],
  500: ['server_error', 'api_error', 'INTERNAL'],
  503: ['server_error', 'api_error', 'UNAVAILABLE'],
  529: ['server_error', 'overloaded_error', 'UNAVAILABLE'],
};
const OPENAI_CODES: Record<number, string> = { 401: 'invalid_api_key', 429: 'rate_limit_exceeded' };

/** A failure in a provider's own format. */
export function errorReply(dialect: Dialect, status: number, message: string): Reply {
  const [openai, anthropic, gemini] = NAMES[status] ?? NAMES[status < 500 ? 400 : 500]!;
  const bodies = {
    openai: { error: { message, type: openai, param: null, code: OPENAI_CODES[status] ?? null } },
    anthropic: { type: 'error', error: { type: anthropic, message } },
    gemini: { error: { code: status, message, status: gemini } },
    ollama: { error: message },
  };
  const reply = jsonReply(bodies[dialect], status);
  // The OpenAI and Anthropic clients would otherwise try again what is not simulated.
  if (status === 501) reply.headers['x-should-retry'] = 'false';
  return reply;
}
