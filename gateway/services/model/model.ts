import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ModelRule, ScriptedAnswer } from '../../config/rules.ts';
import { fail, messageOf } from '../../core/errors.ts';
import { fieldsOf, parseJson } from '../../core/json.ts';
import type { Outcome } from '../../network/flow.ts';
import type { ServiceHost } from '../../network/http.ts';
import type { WebCall } from '../../network/web-call.ts';
import type { OpenCall } from '../open-call.ts';
import { bytesOf, type Reply } from '../reply.ts';
import type { Rules } from '../rules.ts';
import {
  endpointsAt,
  FILES_HOST,
  isProvider,
  lackedField,
  listOf,
  type Dialect,
  type Fields,
} from './endpoints.ts';
import { errorReply } from './errors.ts';
import { holdsStandInKey } from './keys.ts';
import { ModelLog, type Conversation } from './log.ts';
import { readAnswer, readRequest, type Answer, type ModelRequest } from './prompt.ts';
import { NOT_RECORDED, type RecordedCall, type Recording } from './recording.ts';
import { composeAnswer } from './stand-in.ts';

type Wire = typeof import('./wire.ts');

interface ModelHost extends Pick<ServiceHost, 'onRefusal'> {
  assetFolder: string;
  rules: Rules;
  recording?: Recording;
  /** Enters a call in the traffic log. `said` is what it may quote of the message that caused it. */
  open(web: WebCall, method: string, request: unknown, said: string): OpenCall;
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
    const { method, url } = web;
    if (url.hostname === FILES_HOST) {
      await this.host.open(web, 'image', undefined, '').send(this.wire.writePicture(), {});
      return true;
    }
    const candidates = endpointsAt(method, url, isAtModelHost);
    const body = candidates.length > 0 ? await readFields(web) : {};
    const endpoint = candidates.find((each) => !lackedField(each, body));
    if (endpoint) await this.answer(web, readRequest(endpoint, url, body, this.log.recall));
    else if (!isAtModelHost) return false;
    else if (!this.host.recording?.isReplaying && this.mayCallRealModel(web))
      await this.host.open(web, 'other', body, '').forward(() => ({}));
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

    const script = await this.scriptFor(call, request);
    if (!script) return undefined;
    if (script.status) {
      const message = `The stand-in model was told to fail with ${script.status}.`;
      const reply = errorReply(endpoint.dialect, script.status, message);
      conversation.answeredBy = 'rule';
      return call.send(reply, { response: parseJson(bytesOf(reply)) }, script);
    }
    const { recording } = this.host;
    const isScripted = (script.reply ?? script.toolCall) !== undefined;
    let recorded: RecordedCall | undefined;
    if (!isScripted && !script.breakOff) {
      if (recording?.isReplaying) {
        recorded = recording.take(request);
        if (!recorded) return this.refuse(call, endpoint.dialect, 501, NOT_RECORDED);
      } else if (this.mayCallRealModel(web)) {
        conversation.answeredBy = 'real';
        return call.forward((reply) => this.readReal(call, request, conversation, reply));
      } else recording?.add(request, {});
    }

    const { answer, response } = recorded ?? {};
    let reply: Reply;
    try {
      conversation.answer = answer ?? composeAnswer(request, script, this.wire.sampleOf);
      reply = response
        ? {
            status: 200,
            headers: { 'content-type': response.type },
            pieces: [Buffer.from(response.base64, 'base64')],
          }
        : await this.wire.writeAnswer(request, conversation.answer);
    } catch (error) {
      const cause = `The stand-in model cannot make an answer to this request: ${messageOf(error)}. Give it one with a "model" rule.`;
      return this.refuse(call, endpoint.dialect, 501, cause);
    }
    conversation.answeredBy = (answer ?? response) ? 'recording' : isScripted ? 'rule' : 'stand-in';
    this.keepResponse(call, request, reply);
    return call.send(reply, { response: conversation.answer }, script);
  }

  /** What a fault, a rule or the developer says of a call, once it has waited. Nothing if the call has ended. */
  private async scriptFor(call: OpenCall, request: ModelRequest): Promise<ModelRule | undefined> {
    const ruling = await call.admit();
    if (ruling !== true) return ruling || undefined;
    const rule = this.host.rules.take('model', call.web.bot, (each) => fitsRequest(each, request));
    let typed: ScriptedAnswer | undefined;
    const { id } = call.flow.call;
    this.waiting.set(id, (answer) => ((typed = answer), call.wake()));
    const isStillThere = await call.wait(rule);
    this.waiting.delete(id);
    return isStillThere ? (typed ?? rule ?? {}) : undefined;
  }

  private mayCallRealModel({ reach, url, headers }: WebCall): boolean {
    // A provider would only refuse the key that was made up for the bot.
    const isKeyless = isProvider(url) && holdsStandInKey(JSON.stringify([headers, url.search]));
    if (reach !== 'allowed' || isKeyless) return false;
    const isWithinLimit = this.realCalls.made < (this.realCalls.limit ?? Infinity);
    this.realCalls[isWithinLimit ? 'made' : 'withheld']++;
    return isWithinLimit;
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
    this.host.onRefusal(
      { bot, method: `model ${method}`, status, reason, call: call.flow.call },
      threadIds[0],
    );
    return call.send(errorReply(dialect, status, reason), { reason });
  }
}
