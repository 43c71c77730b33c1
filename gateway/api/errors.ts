import type { FastifyError } from 'fastify';
import { hasZodFastifySchemaValidationErrors } from 'fastify-type-provider-zod';
import { DURATION_HINT, isAboutDuration } from '../core/duration.ts';
import { ThreadlabError, type ErrorCode, type Problem } from '../core/errors.ts';

export const MAX_BODY_BYTES = 2 ** 20;

const STATUSES: Partial<Record<ErrorCode, number>> = {
  invalid_request: 400,
  unauthorized: 401,
  foreign_origin: 403,
  unknown_route: 404,
  unknown_bot: 404,
  unknown_user: 404,
  unknown_thread: 404,
  unknown_message: 404,
  unknown_file: 404,
  unknown_button: 404,
  unknown_fault: 404,
  unknown_call: 404,
  unknown_check: 404,
  bot_not_managed: 409,
  config_missing: 409,
  config_invalid: 409,
  request_too_large: 413,
  not_simulated: 422,
  bot_failed: 424,
  queue_full: 429,
  check_failed: 502,
  gateway_unavailable: 503,
  store_unavailable: 503,
  store_unwritable: 507,
};

export const statusOf = ({ code }: Problem) => STATUSES[code] ?? 500;

/** The problem to show a caller, or undefined if the error is the gateway's own fault. */
export function explain(error: FastifyError): Problem | undefined {
  if (error instanceof ThreadlabError) return error.problem;
  if (hasZodFastifySchemaValidationErrors(error)) {
    const [{ instancePath = '', message = '', params = {} } = {}] = error.validation;
    // The chat shows this to someone who has never seen the field's name.
    if (isAboutDuration(message))
      return { code: 'invalid_request', message: `${message}.`, fix: DURATION_HINT };
    const field = instancePath.slice(1) || 'The request';
    const { fix = 'See /api/openapi.json for what this route takes.' } = (params.params ?? {}) as {
      fix?: string;
    };
    const cause = message.startsWith('is ') ? `${field} ${message}` : `${field}: ${message}`;
    return { code: 'invalid_request', message: `${cause.slice(0, 300)}.`, fix };
  }
  const { statusCode = 500, message } = error as FastifyError;
  if (statusCode === 413) {
    return {
      code: 'request_too_large',
      message: 'The request’s body is too large.',
      fix: 'Send at most 1 MiB, or a file of up to 50 MiB.',
    };
  }
  if (statusCode >= 500) return undefined;
  const fix = 'Send a JSON object, with "Content-Type: application/json".';
  return { code: 'invalid_request', message: `${message}.`, fix };
}
