import type { FastifyInstance } from 'fastify';
import type { Task } from '../bots/redirect/monitor-protocol.ts';
import { ModelCallKind } from '../config/rules.ts';
import type { BotConfig } from '../config/schema.ts';
import { learnSecret } from '../config/secret-values.ts';
import type { Workspace } from '../config/workspace.ts';
import { entryFor } from '../core/allowed.ts';
import type { Core } from '../core/core.ts';
import { Emitter } from '../core/events.ts';
import type { Flow } from '../network/flow.ts';
import type { ServiceHost } from '../network/http.ts';
import { addressOf, type Attempt, type Intercepts } from '../network/intercepts.ts';
import type { Service } from '../network/service.ts';
import { readWebBody, type WebAnswers, type WebCall } from '../network/web-call.ts';
import { Causes, type Origin } from './causes.ts';
import { AnswerHistory } from './history.ts';
import { isModelHost, MODEL_INTERCEPTS, OLLAMA_PORT } from './model/endpoints.ts';
import { Model } from './model/model.ts';
import type { Recording } from './model/recording.ts';
import { modelAddressesOf } from './model/variables.ts';
import { OpenCall } from './open-call.ts';
import { Rules } from './rules.ts';
import { bodyForLog, fitsCall, HTTP_METHODS, interceptsOf, serveStub, urlForLog, wordsIn } from './stubs.ts';

const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];
/** A local model takes any word for a key, such as "ollama", and masking that would garble the log. */
const SHORTEST_KEY = 16;
/** A bot that signs each request anew must not fill the list of secrets. */
const MAX_KEYS = 100;

interface WebServicesHost extends ServiceHost {
  core: Core;
  workspace: Workspace;
  assetFolder: string;
  recording?: Recording;
}

/** What the gateway answers of the web beyond the platforms: models, and the hosts that are stubbed. */
export class WebServices implements WebAnswers {
  readonly rules: Rules;
  readonly model: Model;
  readonly history: AnswerHistory;
  /** A call has begun or ended. */
  readonly activity = new Emitter<void>();
  private readonly causes: Causes;
  private readonly open = new Set<OpenCall>();
  private readonly keys = new Set<string>();
  /** By bot, what its variables named as its model's servers when it last started. */
  private readonly modelAddresses = new Map<string, ReturnType<typeof modelAddressesOf>>();

  constructor(private readonly host: WebServicesHost) {
    const { core, workspace } = host;
    this.rules = new Rules(workspace);
    this.causes = new Causes(core.ledger);
    this.model = new Model({ ...host, rules: this.rules, open: (...call) => this.begin('model', ...call) });
    this.history = new AnswerHistory(this.model.log);
    core.ledger.events.subscribe(({ type }) => {
      if (type !== 'erased') return;
      this.model.log.clear();
      this.history.clear();
    });
  }

  /** Their calls come through each bot's proxy, which knows where each was meant to go. */
  get services(): Service[] {
    const common = { hosts: { domains: [] }, routesFor: () => [] };
    return [
      { ...common, id: 'model', methods: ModelCallKind.options, plugin: (app) => this.serveBaseUrl(app) },
      { ...common, id: 'http', methods: HTTP_METHODS, plugin: async () => {} },
    ];
  }

  /** Before each start of a bot. */
  prepare(bot: BotConfig): void {
    this.modelAddresses.set(bot.name, modelAddressesOf(bot, this.host.workspace.folder));
  }

  /** The ports at which a bot may look for a model or a stubbed host. */
  portsOf(bot: string): number[] {
    const stubbed = this.rules
      .of('http', bot)
      .flatMap(({ url }) => /^(?:\w+:\/\/)?[^/]+:(\d+)/.exec(url)?.[1] ?? []);
    const named = (this.modelAddresses.get(bot) ?? []).flatMap(({ port }) => port ?? []);
    return [OLLAMA_PORT, ...named, ...stubbed.map(Number).filter((port) => port > 0 && port < 2 ** 16)];
  }

  interceptsOf(bot: string): Intercepts {
    const named = (this.modelAddresses.get(bot) ?? []).flatMap(
      (target) => interceptsOf({ url: addressOf(target) }).addresses,
    );
    const all = [MODEL_INTERCEPTS, ...this.rules.of('http', bot).map(interceptsOf)];
    return {
      urls: [...new Set(all.flatMap(({ urls }) => urls))],
      addresses: [...new Set([...named, ...all.flatMap(({ addresses }) => addresses)])],
    };
  }

  /** A bot that cannot be seen into is known to be at work all the same while it waits for one of these calls. */
  withOpenCalls(bot: string, tasks?: Task[]): Task[] | undefined {
    const calls = [...this.open].filter(({ web }) => web.bot === bot);
    if (calls.length === 0) return tasks;
    return [
      ...(tasks ?? []),
      ...calls.map(({ web }): Task => ({ kind: 'call', name: `a call to ${web.url.host}` })),
    ];
  }

  /** Says whether it took the call. A stub comes first, and the bot's own server is never taken for a model. */
  async serve(web: WebCall): Promise<boolean> {
    const { bot, url, method, reach } = web;
    if (this.rules.of('http', bot).some((rule) => fitsCall(rule, web))) {
      const call = this.begin('http', web, method, bodyForLog(web), wordsIn(web));
      await serveStub(call, () => this.rules.take('http', bot, (rule) => fitsCall(rule, web)));
      return true;
    }
    return reach !== 'own' && this.model.serve(web, isModelHost(url));
  }

  /** Enters a connection that the bot was refused in the traffic log. */
  logRefusal(bot: string, { request, ...target }: Attempt, reason: string): void {
    const url = request && URL.canParse(request.url) ? new URL(request.url) : undefined;
    // A database's refusal is in the bot's output, and no stub could answer it.
    if (!url && target.port !== 443 && target.port !== 80) return;
    const method = request?.method.toUpperCase() ?? 'CONNECT';
    const flow = this.host.network.open({ bot, service: 'http', direction: 'from-bot', method });
    const root = `${target.port === 443 ? 'https' : 'http'}://${entryFor(target)}/`;
    flow.call.url = url ? urlForLog(url) : root;
    flow.call.isRefused = true;
    this.link(flow, url ? wordsIn({ url, body: Buffer.alloc(0) }) : '');
    flow.lose(reason);
  }

  private begin(service: string, web: WebCall, method: string, request: unknown, said: string): OpenCall {
    this.learnKeys(web);
    const flow = this.host.network.open({ bot: web.bot, service, direction: 'from-bot', method, request });
    flow.call.url = urlForLog(web.url);
    const origin = this.link(flow, said);
    const call = new OpenCall(web, flow, this.rules);
    if (origin) this.history.add(flow.call, origin.causedAt, call.used);
    if (call.signal.aborted) return call;
    this.open.add(call);
    call.signal.addEventListener('abort', () => (this.open.delete(call), this.activity.emit()));
    this.activity.emit();
    return call;
  }

  private link(flow: Flow, said: string): Origin | undefined {
    const cause = this.causes.find(flow.call.bot, said);
    if (cause) flow.link(cause.threadId, cause.messageId);
    return cause;
  }

  /** A key that is written in the bot's code is in no variable, so it is first seen here. */
  private learnKeys({ headers, url }: WebCall): void {
    for (const given of [...KEY_HEADERS.map((name) => headers[name]), url.searchParams.get('key')]) {
      const key = String(given ?? '').replace(/^\w+ +/, '');
      if (key.length < SHORTEST_KEY || this.keys.has(key) || this.keys.size >= MAX_KEYS) continue;
      this.keys.add(key);
      learnSecret(key, this.host.workspace.folder);
    }
  }

  /** A bot that is started by hand has no proxy, and is given /model/<its name> as its base URL. */
  private async serveBaseUrl(app: FastifyInstance): Promise<void> {
    app.removeAllContentTypeParsers();
    app.addContentTypeParser('*', (_request, _payload, done) => done(null));
    app.all<{ Params: { bot: string } }>('/model/:bot/*', async ({ params, raw, method, headers }, reply) => {
      // A web page can send such a request to any port of this machine.
      if (headers.origin !== undefined) return reply.code(403).send();
      const { name: bot } = this.host.workspace.bot(params.bot);
      const response = reply.hijack().raw;
      const url = new URL(raw.url ?? '/', `http://127.0.0.1:${raw.socket.localPort}`);
      try {
        const body = await readWebBody(raw, response);
        if (body)
          await this.model.serve({ bot, method, url, headers, body, reach: 'refused', response }, true);
      } catch {
        response.destroy();
      }
      return reply;
    });
  }
}
