import assert from 'node:assert/strict';
import { z } from 'zod';
import { addStub } from '../../../gateway/config/edit-network.ts';
import { parseConfig } from '../../../gateway/config/load.ts';
import { Config } from '../../../gateway/config/schema.ts';
import { Project } from '../../../gateway/config/detect/project.ts';
import { SourceFacts } from '../../../gateway/bots/source-facts.ts';
import { stubFor } from '../../../gateway/services/describe.ts';
import { learnSecretsOf } from '../../../gateway/config/variables.ts';
import { endpointsAt } from '../../../gateway/services/model/endpoints.ts';
import { modelVariables } from '../../../gateway/services/model/keys.ts';
import { readRequest } from '../../../gateway/services/model/prompt.ts';
import { sampleOf } from '../../../gateway/services/model/sample.ts';
import { mayReachRealModel } from '../../../gateway/services/model/variables.ts';
import { bodyForLog, fitsCall, urlForLog } from '../../../gateway/services/stubs.ts';
import { makeFolder } from '../../support/workspace.ts';

describe('the stand-in’s JSON', () => {
  const Node = z.object({
    name: z.string(),
    get children() {
      return z.array(Node);
    },
    get parent() {
      return Node.nullable();
    },
  });
  for (const [name, schema] of Object.entries({
    texts: z.object({ a: z.string().max(3), b: z.string().min(40), c: z.string().regex(/^[A-Z]{2}-\d{4}$/) }),
    formats: z.object({ a: z.email(), b: z.uuid(), c: z.iso.datetime(), d: z.iso.date(), e: z.url() }),
    numbers: z.object({
      a: z.int().min(18).max(99),
      b: z.number().gt(0).lt(1),
      c: z.int().multipleOf(5),
      d: z.int().negative(),
    }),
    lists: z.object({
      a: z.array(z.boolean()).min(3),
      b: z.tuple([z.string(), z.number()]),
      c: z.array(z.string()).max(0),
    }),
    unions: z.object({
      a: z.discriminatedUnion('kind', [
        z.object({ kind: z.literal('a'), n: z.int() }),
        z.object({ kind: z.literal('b') }),
      ]),
      b: z.intersection(z.looseObject({ x: z.string() }), z.looseObject({ y: z.null() })),
      c: z.record(z.string(), z.int()),
    }),
    'a recursive schema': z.object({ root: Node }),
    'a schema that refers to its root': Node,
  }))
    it(`fits ${name}`, () => void schema.parse(sampleOf(z.toJSONSchema(schema), 'Stand-in')));
});

describe('a prompt', () => {
  const promptAt = (path, body) => {
    const url = new URL(path, 'https://model.example');
    const { prompt } = readRequest(endpointsAt('POST', url, false)[0], url, body, () => undefined);
    return prompt.map(({ role, text }) => `${role}: ${text}`);
  };
  it('reads the same from each provider, with its pictures, tool calls and results', () => {
    const call = { name: 'look', arguments: '{"at":1}' };
    for (const [path, body] of Object.entries({
      '/v1/chat/completions': {
        messages: [
          { role: 'user', content: [{ type: 'image_url', image_url: { url: 'data:' } }] },
          { role: 'assistant', content: null, tool_calls: [{ type: 'function', function: call }] },
          { role: 'tool', content: 'a cat' },
        ],
      },
      '/v1/responses': {
        input: [
          { role: 'user', content: [{ type: 'input_image' }] },
          { type: 'reasoning', summary: [] },
          { type: 'function_call', ...call },
          { type: 'function_call_output', output: 'a cat' },
        ],
      },
      '/v1/messages': {
        messages: [
          { role: 'user', content: [{ type: 'image' }] },
          { role: 'assistant', content: [{ type: 'tool_use', name: 'look', input: { at: 1 } }] },
          { role: 'user', content: [{ type: 'tool_result', content: [{ type: 'text', text: 'a cat' }] }] },
        ],
      },
      '/v1beta/models/g:generateContent': {
        contents: [
          { parts: [{ inline_data: { mime_type: 'image/png' } }] },
          { role: 'model', parts: [{ functionCall: { name: 'look', args: { at: 1 } } }] },
          { role: 'user', parts: [{ functionResponse: { response: 'a cat' } }] },
        ],
      },
    }))
      assert.deepEqual(
        promptAt(path, body),
        ['user: [image]', 'assistant: look({"at":1})', 'tool: a cat'],
        path,
      );
  });
});

describe('a stub’s URL', () => {
  const fits = (url, asked) => fitsCall({ url }, { method: 'GET', url: new URL(asked) });
  it('matches what it names, and no host that only resembles it', () => {
    for (const [url, asked, expected] of [
      ['https://a.example/eur', 'https://a.example/eur?day=1', true],
      ['https://a.example/eur', 'https://a.example/euro', false],
      ['https://a.example/eur', 'http://a.example/eur', false],
      ['a.example', 'http://A.example/', true],
      ['https://a.example:443/*', 'https://a.example/b/c', true],
      ['https://a.example/*', 'https://a.example.org/', false],
      ['https://a.example/*', 'https://a.example:8443/', false],
      ['https://*.example/*', 'https://b.example/c', true],
      ['https://*.example/*', 'https://other.test/b.example/c', false],
      ['*rates*', 'https://a.example/rates/eur', true],
      ['http://127.0.0.1:8080/a', 'http://localhost:8080/a', true],
      ['https://a.example/w?q=São Paulo*', 'https://a.example/w?q=São Paulo&x=1', true],
    ])
      assert.equal(fits(url, asked), expected, `${url} for ${asked}`);
  });

  it('is written into the config from a refused call, once, with no secret and all comments', () => {
    const config = '{ // mine\n "bots": [{ "name": "shop", "platforms": ["telegram"] }] }';
    const stub = stubFor({ method: 'GET', url: 'https://a.example/v6/********/eur?key=***' });
    const edited = [stub, stub, stubFor({ method: 'CONNECT', url: 'https://b.example/' })].reduce(
      (text, each) => addStub(text, 'shop', each),
      config,
    );
    assert.match(edited, /\/\/ mine/);
    assert.deepEqual(
      parseConfig(edited).bots[0].http.map(({ url }) => url),
      ['https://a.example/v6/*/eur', 'https://b.example/*'],
    );
  });
});

describe('a bot’s variables', () => {
  it('get a key for each model that it lacks, unless it has one', () => {
    const code =
      'import anthropic\nkey = os.environ["GROQ_API_KEY"]\nos.getenv("WEATHER_API_KEY"), os.getenv("AI_BOT_TOKEN")';
    const source = new SourceFacts(new Project(makeFolder({ 'bot.py': code })));
    const given = (lacks) => Object.keys(modelVariables(source, [...source.variables], lacks)).toSorted();
    assert.deepEqual(
      given(() => true),
      ['ANTHROPIC_API_KEY', 'GROQ_API_KEY'],
    );
    assert.deepEqual(
      given((name) => name !== 'GROQ_API_KEY'),
      [],
    );
  });

  it('tell whether it may reach a real model', () => {
    const folder = makeFolder({ '.env': 'LLM_BASE_URL=https://llm.corp.example/v1' });
    const may = (network) =>
      mayReachRealModel(
        Config.parse({ bots: [{ name: 'a', platforms: ['telegram'], network }] }).bots[0],
        folder,
      );
    for (const host of ['*.openai.com', 'mine.openai.azure.com', 'localhost:11434', 'llm.corp.example'])
      assert.ok(may({ allow: [host] }), host);
    assert.deepEqual([may('open'), may(undefined), may({ allow: ['localhost:5432'] })], [true, false, false]);
  });
});

describe('a web call in the log', () => {
  it('hides a key in its path or deep in its body, and keeps its host', () => {
    const url = new URL('https://hooks.example/services/T01/aB3dE5gH7jK9mN1pQ3sT5vW7');
    assert.equal(urlForLog(url), 'https://hooks.example/services/T01/***');
    const body = Buffer.from(JSON.stringify({ auth: { apiKey: 'made-up' }, city: 'Oslo' }));
    assert.deepEqual(bodyForLog({ headers: {}, body }), { auth: { apiKey: '***' }, city: 'Oslo' });
  });

  it('gives a stub for its own host alone, when its whole URL is a secret', () => {
    const url = 'https://rates.example/private-feed';
    learnSecretsOf(
      Config.parse({ bots: [{ name: 'shop', platforms: ['telegram'], env: { RATES_URL: url } }] }).bots[0],
      makeFolder(),
    );
    const logged = urlForLog(new URL(url));
    assert.doesNotMatch(logged, /private-feed/);
    assert.equal(stubFor({ method: 'GET', url: logged }).url, 'https://rates.example/*');
  });
});
