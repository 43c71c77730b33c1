import { randomBytes } from 'node:crypto';
import { messageOf, ThreadlabError } from '../../core/errors.ts';
import type { Injected } from '../../network/flow.ts';

/** A refusal in Meta's envelope. */
export class GraphError extends Error {
  constructor(
    readonly status: number,
    readonly code: number,
    message: string,
    readonly extras: { details?: string; subcode?: number } = {},
  ) {
    super(message);
  }

  get reason(): string {
    return [this.message, this.extras.details].filter(Boolean).join(': ');
  }

  get body(): object {
    const { details, subcode } = this.extras;
    const error = {
      message: this.message,
      type: subcode === 33 ? 'GraphMethodException' : 'OAuthException',
      code: this.code,
      ...(details && { error_data: { messaging_product: 'whatsapp', details } }),
      ...(subcode && { error_subcode: subcode }),
      fbtrace_id: randomBytes(17).toString('base64url'),
    };
    return { error };
  }
}

/** Meta says of no rate limit when it ends. */
export function injectedError({ status, isPerChat }: Injected): GraphError {
  if (isPerChat) {
    const details = 'Too many messages were sent to the same phone number in a short period of time.';
    return new GraphError(400, 131056, '(#131056) (Business Account, Consumer Account) pair rate limit hit', {
      details,
    });
  }
  if (status === 429) {
    const details = 'Cloud API message throughput has been reached.';
    return new GraphError(429, 130429, '(#130429) Rate limit hit', { details });
  }
  if (status === 403)
    return new GraphError(403, 10, '(#10) Application does not have permission for this action');
  return status === 500
    ? new GraphError(500, 131000, '(#131000) Something went wrong')
    : new GraphError(status, 2, '(#2) Service temporarily unavailable');
}

export function toGraphError(error: unknown, onCrash: (error: unknown) => void): GraphError {
  if (error instanceof GraphError) return error;
  // The core's own checks are a last line, for what no rule here has caught.
  if (error instanceof ThreadlabError && error.problem.code === 'invalid_request')
    return new GraphError(400, 100, `(#100) ${error.problem.message}`);
  const { statusCode = 500 } = error as { statusCode?: number };
  if (statusCode < 500) return new GraphError(statusCode, 100, `(#100) ${messageOf(error)}`);
  onCrash(error);
  if (error instanceof ThreadlabError)
    return new GraphError(503, 2, '(#2) Service temporarily unavailable', { details: error.message });
  return new GraphError(statusCode, 1, 'An unknown error occurred');
}

export function invalidParameter(details: string): never {
  throw new GraphError(400, 100, '(#100) Invalid parameter', { details });
}

const TITLES = {
  131008: 'Required parameter is missing',
  131009: 'Parameter value is not valid',
  132000: 'Number of parameters does not match the expected number of params',
  132001: 'Template name does not exist in the translation',
  132005: 'Translated text too long',
  132012: 'Parameter format does not match format in the created template',
  132015: 'Template is paused',
  132016: 'Template is disabled',
  132018: 'There’s an issue with the parameters in your template',
};

export function refuseWith(code: keyof typeof TITLES, details: string): never {
  throw new GraphError(code === 132001 ? 404 : 400, code, `(#${code}) ${TITLES[code]}`, { details });
}

export function unknownObject(method: string, id: string): never {
  const message = `Unsupported ${method} request. Object with ID '${id}' does not exist, cannot be loaded due to missing permissions, or does not support this operation.`;
  throw new GraphError(400, 100, message, { subcode: 33 });
}

export function notSimulated(what: string): never {
  throw new GraphError(501, 3, `Threadlab does not simulate ${what}`);
}
