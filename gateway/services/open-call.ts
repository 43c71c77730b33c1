import { once } from 'node:events';
import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { setTimeout as delay } from 'node:timers/promises';
import { parseDuration } from '../core/duration.ts';
import { messageOf } from '../core/errors.ts';
import type { Flow, Outcome } from '../network/flow.ts';
import { MAX_WEB_BODY_BYTES, outwardHeaders, withoutHopHeaders, type WebCall } from '../network/web-call.ts';
import { bytesOf, type Reply } from './reply.ts';
import type { Rule, Rules } from './rules.ts';

/** A client drops what it has not read when its connection is cut, so it is given this long to read. */
const BREAK_OFF_MS = 100;

/** A call to the model or to a stub, from its entry in the traffic log to its response. */
export class OpenCall {
  /** Aborts when the connection closes. */
  readonly signal: AbortSignal;
  /** The rule that it met. It is an object of its own, so that the history need not keep the call's body. */
  readonly used: { rule?: Rule } = {};
  private readonly waking = new AbortController();

  constructor(
    readonly web: WebCall,
    readonly flow: Flow,
    private readonly rules: Rules,
  ) {
    const closing = new AbortController();
    this.signal = closing.signal;
    const onClose = () => {
      flow.lose('The bot hung up');
      closing.abort();
      this.wake();
    };
    if (web.response.destroyed) onClose();
    web.response.once('close', onClose);
  }

  /** Passes the faults. Gives the refusal that one asks for, or false if the call has ended. */
  async admit(): Promise<{ status: number; retryAfter?: number } | boolean> {
    const ruling = await this.flow.admit();
    if (ruling === 'lost') this.web.response.destroy();
    if (typeof ruling !== 'object') return ruling === 'go';
    return ruling.status === 429 ? ruling : { status: ruling.status };
  }

  /** Waits for as long as a rule says. Says whether the bot is still there. */
  async wait(rule?: Rule): Promise<boolean> {
    const { signal } = this.waking;
    this.used.rule = rule;
    if (rule?.hang) await this.rules.keepWaiting(rule, this.flow.call.id, signal);
    if (rule?.delay) await delay(parseDuration(rule.delay), undefined, { signal }).catch(() => {});
    return !this.signal.aborted;
  }

  /** Ends the wait early. */
  wake(): void {
    this.waking.abort();
  }

  /** `outcome` is what the log shows. */
  async send(
    reply: Reply,
    outcome: Outcome,
    rule: Pick<Rule, 'breakOff' | 'retryAfter'> = {},
  ): Promise<void> {
    const { response } = this.web;
    const { status, pieces, breakAfter } = reply;
    const { breakOff, retryAfter } = rule;
    const headers: OutgoingHttpHeaders = {
      ...(retryAfter !== undefined && { 'retry-after': `${retryAfter}` }),
      ...reply.headers,
    };
    if (!breakOff) {
      if (!(await this.flow.finish({ status, ...outcome }))) return void response.destroy();
      const length = pieces.length === 1 && { 'content-length': Buffer.byteLength(pieces[0]!) };
      response.writeHead(status, { ...headers, ...length });
      for (const piece of pieces) response.write(piece);
      return void response.end();
    }
    const whole = bytesOf(reply);
    response.writeHead(status, headers).flushHeaders();
    for (const piece of breakAfter ? pieces.slice(0, breakAfter) : [whole.subarray(0, whole.length / 2)])
      response.write(piece);
    await delay(BREAK_OFF_MS);
    this.flow.lose('The answer broke off', { status, ...outcome });
    return void response.destroy();
  }

  /** Passes the call to its real host, and the response back as it comes. `read` says what the log shows of it. */
  async forward(read: (reply: Reply) => Outcome): Promise<void> {
    const { url, method, headers: own, body, response } = this.web;
    const headers = { ...outwardHeaders(own), 'accept-encoding': 'identity' };
    try {
      const onward = (url.protocol === 'https:' ? https : http).request(url, {
        method,
        headers,
        signal: this.signal,
      });
      const [answer] = (await once(onward.on('error', () => {}).end(body), 'response')) as [IncomingMessage];
      const reply: Reply = { status: answer.statusCode ?? 502, headers: answer.headers, pieces: [] };
      // A fault that loses the response must find none of it sent.
      const isHeldBack = this.flow.faults('lose-response', 'kill').length > 0;
      response.writeHead(reply.status, withoutHopHeaders(answer.headers));
      let size = 0;
      const unsent: Buffer[] = [];
      for await (const piece of answer as AsyncIterable<Buffer>) {
        if ((size += piece.length) > MAX_WEB_BODY_BYTES) throw new Error('its response is too big');
        reply.pieces.push(piece);
        // The end waits too, so that the call is in the log before the bot acts on it.
        if (isHeldBack || answer.complete) unsent.push(piece);
        else response.write(piece);
      }
      if (await this.flow.finish({ status: reply.status, ...read(reply) }))
        return void response.end(Buffer.concat(unsent));
    } catch (error) {
      this.flow.lose(`${url.host} failed: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`);
    }
    return void response.destroy();
  }
}
