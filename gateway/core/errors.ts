export type ErrorCode =
  | 'invalid_request'
  | 'request_too_large'
  | 'unauthorized'
  | 'foreign_origin'
  | 'unknown_route'
  | 'unknown_bot'
  | 'unknown_user'
  | 'unknown_thread'
  | 'unknown_message'
  | 'unknown_button'
  | 'unknown_file'
  | 'check_failed'
  | 'turn_over'
  | 'send_refused'
  | 'chat_unreachable'
  | 'lease_lost'
  | 'not_simulated'
  | 'queue_full'
  | 'bot_not_managed'
  | 'bot_failed'
  | 'config_missing'
  | 'config_invalid'
  | 'scenario_invalid'
  | 'unknown_fault'
  | 'unknown_call'
  | 'unknown_check'
  | 'store_unavailable'
  | 'port_unavailable'
  | 'already_running'
  | 'store_damaged'
  | 'store_too_new'
  | 'store_unwritable'
  | 'gateway_unavailable'
  | 'internal';

/** What went wrong and what to do about it, as it travels over the control API. */
export interface Problem {
  code: ErrorCode;
  message: string;
  fix: string;
  /** A bot's last lines, when they explain the problem. */
  output?: string[];
  /** The line of threadlab.json that holds the mistake. */
  line?: number;
}

export class ThreadlabError extends Error {
  override name = 'ThreadlabError';

  constructor(
    readonly problem: Problem,
    options?: ErrorOptions,
  ) {
    super(`${problem.message} ${problem.fix}`, options);
  }
}

export function fail(code: ErrorCode, message: string, fix: string): never {
  throw new ThreadlabError({ code, message, fix });
}

export function refuse(cause: string, fix: string): never {
  return fail('invalid_request', cause, fix);
}

export function failShuttingDown(): never {
  return fail('gateway_unavailable', 'The gateway is shutting down.', 'Start it again.');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ThreadlabError) return error.problem;
  return { code: 'internal', message: messageOf(error), fix: 'See the gateway’s log for details.' };
}

export function describeProblem({ message, fix, output = [] }: Problem): string {
  return [message, ...output.map((line) => `  | ${line}`), fix].join('\n');
}
