import { STATUS_CODES } from 'node:http';
import { ThreadlabError } from '../../core/errors.ts';
import type { Injected } from '../../network/flow.ts';

/** A refusal in Telegram's own words. */
export class TelegramError extends Error {
  constructor(
    readonly status: number,
    description: string,
    readonly retryAfter?: number,
  ) {
    super(description);
  }

  get body(): object {
    const { status, message, retryAfter } = this;
    const parameters = retryAfter && { parameters: { retry_after: retryAfter } };
    return { ok: false, error_code: status, description: message, ...parameters };
  }
}

/** The bot gets Telegram's words, and its developer also the advice. */
export class AdvisedError extends TelegramError {
  readonly reason: string;

  constructor(status: number, description: string, advice: string) {
    super(status, description);
    this.reason = `${description}. ${advice}`;
  }
}

export class UpgradedError extends TelegramError {
  constructor(private readonly chatId: number) {
    super(400, 'Bad Request: group chat was upgraded to a supergroup chat');
  }

  override get body(): object {
    return { ...super.body, parameters: { migrate_to_chat_id: this.chatId } };
  }
}

export function injectedError({ status, retryAfter }: Injected): TelegramError {
  if (status === 429)
    return new TelegramError(429, `Too Many Requests: retry after ${retryAfter}`, retryAfter);
  if (status === 403) return new TelegramError(403, 'Forbidden: bot was blocked by the user');
  return new TelegramError(status, STATUS_CODES[status] ?? 'Internal Server Error');
}

export function toTelegramError(error: unknown, onCrash: (error: unknown) => void): TelegramError {
  if (error instanceof TelegramError) return error;
  const statusCode = (error instanceof Error && 'statusCode' in error && Number(error.statusCode)) || 500;
  if (statusCode === 413) return new TelegramError(413, 'Request Entity Too Large');
  if (statusCode < 500) return new TelegramError(statusCode, STATUS_CODES[statusCode] ?? 'Bad Request');
  onCrash(error);
  return error instanceof ThreadlabError
    ? new TelegramError(503, `Service Unavailable: ${error.message}`)
    : new TelegramError(500, 'Internal Server Error');
}

export function badRequest(reason: string): never {
  throw new TelegramError(400, `Bad Request: ${reason}`);
}

export function forbidden(reason: string): never {
  throw new TelegramError(403, `Forbidden: ${reason}`);
}

export function notSimulated(what: string): never {
  throw new TelegramError(501, `Not Implemented: Threadlab does not simulate ${what}`);
}

/** From TDLib, which sees a message only once the server has parsed every parameter and found the chat. */
class ContentError extends TelegramError {}

export function badContent(reason: string): never {
  throw new ContentError(400, `Bad Request: ${reason}`);
}

/** Parses now, but holds a `ContentError` back until the result is asked for. */
export function postponed<Value>(read: () => Value): () => Value {
  try {
    const value = read();
    return () => value;
  } catch (error) {
    if (!(error instanceof ContentError)) throw error;
    return () => {
      throw error;
    };
  }
}

/** The few reasons that the server starts in lower case even after a colon. */
const LOWER_CASE =
  /^(expected an Object|(media|photo) not found|type "|invalid (button style|reaction type|type) )/;

/** Says what was being parsed before the reason why it could not be. */
export function explained<Value>(context: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof TelegramError) || error instanceof ContentError || error.status !== 400)
      throw error;
    const reason = error.message.replace('Bad Request: ', '');
    return badRequest(
      `${context}: ${LOWER_CASE.test(reason) ? reason : reason.replace(/^./, (first) => first.toUpperCase())}`,
    );
  }
}
