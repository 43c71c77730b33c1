import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ModelRule, ScriptedAnswer } from '../../config/rules.ts';
import { fail, messageOf } from '../../core/errors.ts';
import type { Outcome } from '../../network/flow.ts';
import type { ServiceHost } from '../../network/http.ts';
import type { WebCall } from '../../network/web-call.ts';
import { bytesOf, parseJson, type OpenCall, type Reply } from '../open-call.ts';
import type { Rules } from '../rules.ts';
import {
  endpointsAt,
  fieldsOf,
  FILES_HOST,
  lackedField,
  listOf,
  type Dialect,
  type Fields,
} from './endpoints.ts';
import { errorReply } from './errors.ts';
import { ModelLog, type Conversation } from './log.ts';
import { readAnswer, readRequest, steadyTurn, type Answer, type ModelRequest } from './prompt.ts';
import type { Recording } from './recording.ts';

type Wire = typeof import('./wire.ts');

const NOT_RECORDED = 'The recording has no answer for this prompt. Run "threadlab test --record" again.';

export interface ModelHost extends Pick<ServiceHost, 'onRefusal'> {
  assetFolder: string;
  rules: Rules;
  recording?: Recording;
  /** Enters a call in the traffic log. `said` is what it may quote of the message that caused it. */
  open(web: WebCall, method: string, request: unknown, said: string): OpenCall;
}

/** It differs from prompt to prompt, repeats none of it, and is the same in every run. */
function standInText({ prompt, endpoint }: ModelRequest): string {
  const steady = prompt.map((turn) => (turn.role === 'system' ? steadyTurn(turn) : turn));
  const digest = createHash('sha256').update(JSON.stringify(steady)).digest().subarray(0, 6);
  // Without vowels, the letters spell no word.
  const letters = Array.from(digest, (byte) => 'bcdfghjkmnpqrstv'[byte % 16]).join('');
  return `Stand-in ${endpoint.kind === 'transcription' ? 'transcript' : 'answer'} ${letters}`;
}

function fitsRequest(rule: ModelRule, { endpoint: { kind }, prompt }: ModelRequest): boolean {
  const {
    reply,
    toolCall,
    when,
    whenLast,
    call = (reply ?? toolCall) === undefined ? undefined : 'chat',
  } = rule;
  return (
    (call ? call === kind : kind !== 'models' && kind !== 'tokens') &&
    (when === undefined || prompt.some(({ text }) => text.includes(when))) &&
    (whenLast === undefined || (prompt.at(-1)?.text.includes(whenLast) ?? false))
  );
}

/** The fields of a JSON body or of a form, whose files are known by their size alone. */
async function readFields({ headers, body }: WebCall): Promise<Fields> {
  const type = headers['content-type'] ?? '';
  if (!/^multipart\//i.test(type)) return fieldsOf(parseJson(body));
  const form = await new Response(new Uint8Array(body), { headers: { 'content-type': type } })
    .formData()
    .catch(() => []);
  return Object.fromEntries(
    Array.from(form, ([name, value]) => [name, typeof value === 'string' ? value : `[${value.size} bytes]`]),
  );
}

/** Answers the calls that bots make to models: by a rule, from a recording, through the real one, or as a stand-in. */
export class Model {
  readonly log = new ModelLog();
  /** How many calls have gone to a real model, and how many may. Past that, the stand-in answers. */
  readonly realCalls: { made: number; limit?: number; withheld: number } = { made: 0, withheld: 0 };
  /** By call id, what gives a waiting call its answer. */
  private readonly waiting = new Map<number, (answer: ScriptedAnswer) => void>();
  private loaded?: Wire;

  constructor(private readonly host: ModelHost) {}

  private get wire(): Wire {
    const path = join(this.host.assetFolder, 'model.cjs');
    return (this.loaded ??= createRequire(path)(path) as Wire);
  }

  /** Says whether the call was for a model. `isAtModelHost`: its host serves nothing else. */
  async serve(web: WebCall, isAtModelHost: boolean): Promise<boolean> {
    const { method, url, reach } = web;
    if (url.hostname === FILES_HOST) {
      await this.host.open(web, 'image', undefined, '').send(this.wire.writePicture(), {});
      return true;
    }
    const candidates = endpointsAt(method, url, isAtModelHost);
    const body = candidates.length > 0 ? await readFields(web) : {};
    const endpoint = candidates.find((each) => !lackedField(each, body));
    if (endpoint) await this.answer(web, readRequest(endpoint, url, body, this.log.recall));
    else if (!isAtModelHost || (reach === 'allowed' && !this.host.recording?.isReplaying)) return false;
    else {
      const [meant] = candidates;
      const call = this.host.open(web, meant?.kind ?? 'other', body, '');
      const cause = meant
        ? `The request has no "${lackedField(meant, body)?.split('|')[0]}".`
        : `Threadlab’s stand-in model does not simulate ${method} ${url.pathname}. Stub it with an "http" rule, or allow ${url.host}.`;
      await this.refuse(call, meant?.dialect ?? 'openai', meant ? 400 : 501, cause);
    }
    return true;
  }

  /** Answers a call that a rule keeps waiting. */
  answerWaiting(id: number, answer: ScriptedAnswer): void {
    const give =
      this.waiting.get(id) ??
      fail('unknown_call', `Call ${id} is not waiting for an answer.`, 'The bot may have given up on it.');
    give(answer);
  }

  private async answer(web: WebCall, request: ModelRequest): Promise<void> {
    const { endpoint, body, model, prompt } = request;
    const said = prompt.findLast(({ role }) => role === 'user')?.text ?? '';
    const call = this.host.open(web, endpoint.kind, body, said);
    const conversation: Conversation = { model, prompt };
    this.log.add(call.flow.call, conversation);

    const ruling = await call.admit();
    if (!ruling) return undefined;
    const rule =
      ruling === true
        ? this.host.rules.take('model', web.bot, (each) => fitsRequest(each, request))
        : undefined;
    let typed: ScriptedAnswer | undefined;
    this.waiting.set(call.flow.call.id, (answer) => ((typed = answer), call.wake()));
    const isStillThere = await call.wait(rule);
    this.waiting.delete(call.flow.call.id);
    if (!isStillThere) return undefined;

    const { status, retryAfter } = ruling === true ? (typed ? {} : (rule ?? {})) : ruling;
    if (status) {
      const reply = errorReply(
        endpoint.dialect,
        status,
        `The stand-in model was told to fail with ${status}.`,
      );
      conversation.answeredBy = 'rule';
      const isTimed = status === 429 || ruling === true;
      return call.send(reply, { response: parseJson(bytesOf(reply)) }, isTimed ? { retryAfter } : {});
    }
    const script = typed ?? rule ?? {};
    const isScripted = (script.reply ?? script.toolCall) !== undefined;
    const { recording } = this.host;
    let recorded;
    if (!isScripted && !rule?.breakOff) {
      if (recording?.isReplaying) {
        recorded = recording.take(request);
        if (!recorded) return this.refuse(call, endpoint.dialect, 501, NOT_RECORDED);
      } else if (web.reach === 'allowed' && this.mayCallRealModel()) {
        conversation.answeredBy = 'real';
        return call.forward((reply) => this.readReal(call, request, conversation, reply));
      }
    }

    let reply: Reply;
    try {
      conversation.answer = recorded?.answer ?? this.compose(request, script);
      reply = recorded?.response
        ? {
            status: 200,
            headers: { 'content-type': recorded.response.type },
            pieces: [Buffer.from(recorded.response.base64, 'base64')],
          }
        : await this.wire.writeAnswer(request, conversation.answer);
    } catch (error) {
      const cause = `The stand-in model cannot make an answer to this request: ${messageOf(error)}. Give it one with a "model" rule.`;
      return this.refuse(call, endpoint.dialect, 501, cause);
    }
    conversation.answeredBy = recorded ? 'recording' : isScripted ? 'rule' : 'stand-in';
    this.keepResponse(call, request, reply);
    return call.send(reply, { response: conversation.answer }, rule);
  }

  private mayCallRealModel(): boolean {
    const isWithinLimit = this.realCalls.made < (this.realCalls.limit ?? Infinity);
    this.realCalls[isWithinLimit ? 'made' : 'withheld']++;
    return isWithinLimit;
  }

  /** What a script leaves open is filled in to fit the request. */
  private compose(request: ModelRequest, { reply, toolCall }: ScriptedAnswer): Answer {
    const { endpoint, tools, forcedTool, schema } = request;
    if (endpoint.kind !== 'chat' && endpoint.kind !== 'transcription') return { text: '', toolCalls: [] };
    const sample = (shape: unknown) => this.wire.sampleOf(shape, standInText(request));
    const argumentsFor = (name: string) => {
      const shape = tools.find((tool) => tool.name === name)?.schema;
      return fieldsOf(shape && sample({ additionalProperties: false, ...shape }));
    };
    const text = typeof reply === 'object' ? JSON.stringify(reply) : reply;
    if (toolCall !== undefined) {
      const toolCalls = [toolCall].flat().map((given) => {
        const { name, arguments: own } =
          typeof given === 'string' ? { name: given, arguments: undefined } : given;
        return { name, arguments: own ?? argumentsFor(name) };
      });
      return { text: text ?? '', toolCalls };
    }
    // Many libraries get structured output by forcing a tool, so a reply in JSON is then its arguments.
    const json = parseJson(text ?? '');
    if (forcedTool && (text === undefined || typeof json === 'object')) {
      const { name } = forcedTool;
      return { text: '', toolCalls: [{ name, arguments: json ? fieldsOf(json) : argumentsFor(name) }] };
    }
    return { text: text ?? (schema ? JSON.stringify(sample(schema)) : standInText(request)), toolCalls: [] };
  }

  private readReal(call: OpenCall, request: ModelRequest, conversation: Conversation, reply: Reply): Outcome {
    const bytes = bytesOf(reply);
    if (reply.status >= 300) return { response: parseJson(bytes) ?? bytes.toString() };
    const { kind } = request.endpoint;
    const isText = kind === 'chat' || kind === 'transcription';
    const answer = isText ? this.wire.readReply(request, reply) : { text: '', toolCalls: [] };
    conversation.answer = answer;
    this.keepResponse(call, request, reply);
    const type = String(reply.headers['content-type'] ?? '');
    this.host.recording?.add(
      request,
      isText ? { answer } : { response: { type, base64: bytes.toString('base64') } },
    );
    return { response: isText ? answer : (parseJson(bytes) ?? bytes) };
  }

  private keepResponse(call: OpenCall, { endpoint }: ModelRequest, reply: Reply): void {
    if (endpoint.name !== 'responses') return;
    const last = fieldsOf(this.wire.eventsIn(reply).at(-1));
    const { id, output } = fieldsOf(last.response ?? last);
    const items = listOf(output).map((item): [string, Answer] => [
      String(fieldsOf(item).id),
      readAnswer({ output: [item] }),
    ]);
    this.log.keep(call.flow.call, String(id), items);
  }

  private refuse(call: OpenCall, dialect: Dialect, status: number, reason: string): Promise<void> {
    const { bot, method, threadIds } = call.flow.call;
    this.host.onRefusal({ bot, method: `model ${method}`, status, reason }, threadIds[0]);
    return call.send(errorReply(dialect, status, reason), { reason });
  }
}
