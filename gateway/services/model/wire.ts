// The entry of dist/model.cjs, which is loaded on a bot's first call to a model. It writes answers as each provider does.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import * as aimock from '@copilotkit/aimock';
import { fieldsOf, parseJson } from '../../core/json.ts';
import { bytesOf, jsonReply, type Reply } from '../reply.ts';
import { FILES_HOST, listOf, type Endpoint } from './endpoints.ts';
import { PICTURE, SILENCE } from './media.ts';
import { readAnswer, type Answer, type ModelRequest } from './prompt.ts';

export { sampleOf } from './sample.ts';

const CHUNK_SIZE = 12;
/** A long answer comes in no more events than this. */
const MAX_CHUNKS = 200;
const MAX_DIMENSIONS = 8192;
const MAX_IMAGES = 10;
const MAX_CHOICES = 128;
const MODEL_NAME = 'stand-in';
const MODERATION_CATEGORIES = [
  'harassment',
  'harassment/threatening',
  'hate',
  'hate/threatening',
  'illicit',
  'illicit/violent',
  'self-harm',
  'self-harm/instructions',
  'self-harm/intent',
  'sexual',
  'sexual/minors',
  'violence',
  'violence/graphic',
];

const tokensIn = (text: string) => Math.ceil(text.length / 4);
const promptTokens = ({ prompt }: ModelRequest) => tokensIn(prompt.map(({ text }) => text).join(''));
const event = (data: unknown) => `data: ${JSON.stringify(data)}\n\n`;
const streamOf = (pieces: string[]): Reply => ({
  status: 200,
  headers: { 'content-type': 'text/event-stream' },
  pieces,
});

/** aimock cuts by code units, and half an emoji is an error in Python. */
function chunkSizeFor(texts: string[]): number {
  const splitsPair = (size: number) => (text: string) =>
    Array.from(text.matchAll(/[\u{10000}-\u{10FFFF}]/gu)).some(({ index }) => (index + 1) % size === 0);
  const longest = Math.max(...texts.map(({ length }) => length));
  // Even a short answer has two pieces, so that it can break off between them.
  let size = Math.max(Math.min(CHUNK_SIZE, Math.ceil(longest / 2)), Math.ceil(longest / MAX_CHUNKS), 1);
  while (texts.some(splitsPair(size))) size++;
  return size;
}

type Handler = typeof aimock.handleMessages;

/** Has one of aimock's handlers write its response into memory. */
async function capture(handler: Handler, body: object, fixture: aimock.Fixture): Promise<Reply> {
  const reply: Reply = { status: 200, headers: {}, pieces: [] };
  const setHeader = (name: string, value: string) => {
    if (name.toLowerCase() === 'content-type') reply.headers['content-type'] = value;
  };
  const write = (piece?: string) => piece && reply.pieces.push(piece);
  const response = {
    setHeader,
    write,
    end: write,
    writeHead(status: number, headers: Record<string, string> = {}) {
      reply.status = status;
      for (const [name, value] of Object.entries(headers)) setHeader(name, value);
    },
  };
  const defaults = { latency: 0, chunkSize: CHUNK_SIZE, replaySpeed: 1, logger: new aimock.Logger('silent') };
  await handler(
    { method: 'POST', url: '/', headers: {} } as IncomingMessage,
    response as unknown as ServerResponse,
    JSON.stringify(body),
    [fixture],
    new aimock.Journal(),
    defaults,
    () => {},
  );
  return reply;
}

/** A request to OpenAI can ask for `n` choices, and gets the one answer in each. */
function withChoices({ body }: ModelRequest, completion: { choices: object[] }) {
  const length = Math.min(Math.max(Number(body.n) || 1, 1), MAX_CHOICES);
  const choices = completion.choices.flatMap((choice) =>
    Array.from({ length }, (_, index) => ({ ...choice, index })),
  );
  return { ...completion, choices };
}

/** In a stream, each event is about one choice. */
const chunksOfChoices = (request: ModelRequest, chunk: { choices: object[] }) =>
  withChoices(request, chunk).choices.map((choice) => ({ ...chunk, choices: [choice] }));

async function writeChat(request: ModelRequest, { text, toolCalls: calls }: Answer): Promise<Reply> {
  const { endpoint, model, isStream, body, url } = request;
  const toolCalls = calls.map(({ name, arguments: given }) => ({ name, arguments: JSON.stringify(given) }));
  const texts = [text, ...toolCalls.map((call) => call.arguments)];
  const [prompt_tokens, completion_tokens] = [promptTokens(request), tokensIn(texts.join(''))];
  const usage = { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };
  const chunkSize = chunkSizeFor(texts);
  const content = toolCalls.length === 0 ? { content: text } : { toolCalls, ...(text && { content: text }) };
  const fixture = { match: {}, response: { ...content, usage }, chunkSize };
  const common = { model, stream: isStream };

  switch (endpoint.name) {
    case 'responses':
      return capture(aimock.handleResponses, { ...common, input: '' }, fixture);
    case 'messages':
      return capture(aimock.handleMessages, { ...common, messages: [] }, fixture);
    case 'ollamaChat':
      return capture(aimock.handleOllama, { ...common, messages: [] }, fixture);
    case 'ollamaGenerate':
      return capture(
        aimock.handleOllamaGenerate,
        { ...common, prompt: ' ' },
        { ...fixture, response: { content: text } },
      );
    case 'gemini': {
      const handler: Handler = (asked, response, raw, ...rest) =>
        aimock.handleGemini(asked, response, raw, model, isStream, ...rest);
      const reply = await capture(handler, { contents: [] }, fixture);
      if (!isStream || url.searchParams.get('alt') === 'sse') return reply;
      return jsonReply(reply.pieces.map((piece) => parseJson(piece.slice('data: '.length))));
    }
    case 'completions': {
      const choices = [{ index: 0, text, logprobs: null, finish_reason: 'stop' }];
      const created = Math.floor(Date.now() / 1000);
      const completion = {
        id: `cmpl-${randomUUID()}`,
        object: 'text_completion',
        created,
        model,
        choices,
        usage,
      };
      const whole = withChoices(request, completion);
      return isStream ? streamOf([event(whole), 'data: [DONE]\n\n']) : jsonReply(whole);
    }
  }
  if (!isStream) {
    const completion =
      toolCalls.length === 0
        ? aimock.buildTextCompletion(text, model, undefined, { usage })
        : text
          ? aimock.buildContentWithToolCallsCompletion(text, toolCalls, model, undefined, { usage })
          : aimock.buildToolCallCompletion(toolCalls, model, undefined, { usage });
    return jsonReply(withChoices(request, completion));
  }
  const chunks =
    toolCalls.length === 0
      ? aimock.buildTextChunks(text, model, chunkSize)
      : text
        ? aimock.buildContentWithToolCallsChunks(text, toolCalls, model, chunkSize)
        : aimock.buildToolCallChunks(toolCalls, model, chunkSize);
  const last = fieldsOf(body.stream_options).include_usage ? [{ ...chunks[0], choices: [], usage }] : [];
  const events = [...chunks.flatMap((chunk) => chunksOfChoices(request, chunk)), ...last];
  return streamOf([...events.map(event), 'data: [DONE]\n\n']);
}

/** The same text always gives the same vector, of length 1. */
function vectorOf(text: string, dimensions: unknown): number[] {
  const count = Math.min(Math.max(Math.floor(Number(dimensions)) || 1, 1), MAX_DIMENSIONS);
  const vector = aimock.generateDeterministicEmbedding(text, count);
  const length = Math.hypot(...vector);
  return vector.map((value) => Math.fround(value / length));
}

function writeEmbeddings(request: ModelRequest): Reply {
  const { endpoint, body, model } = request;
  const textOf = (input: unknown) => (typeof input === 'string' ? input : JSON.stringify(input ?? ''));
  if (endpoint.dialect === 'gemini') {
    const usual = model.includes('gemini-embedding') ? 3072 : 768;
    const embeddings = listOf(body.requests ?? body)
      .map(fieldsOf)
      .map((each) => ({ values: vectorOf(textOf(each.content), each.outputDimensionality ?? usual) }));
    return jsonReply(body.requests ? { embeddings } : { embedding: embeddings[0] });
  }
  const given = listOf(body.input ?? body.prompt);
  // A list of numbers is one text, in tokens.
  const inputs = (typeof given[0] === 'number' ? [given] : given).map(textOf);
  if (endpoint.dialect === 'ollama') {
    const embeddings = inputs.map((input) => vectorOf(input, body.dimensions ?? 768));
    return jsonReply(body.input ? { model, embeddings } : { embedding: embeddings[0] });
  }
  const usual = model.includes('3-large') ? 3072 : model.includes('mistral') ? 1024 : 1536;
  const data = inputs.map((input, index) => {
    const vector = vectorOf(input, body.dimensions ?? usual);
    const packed = body.encoding_format === 'base64' && Buffer.from(new Float32Array(vector).buffer);
    return { object: 'embedding', index, embedding: packed ? packed.toString('base64') : vector };
  });
  const tokens = promptTokens(request);
  return jsonReply({ object: 'list', data, model, usage: { prompt_tokens: tokens, total_tokens: tokens } });
}

function writeTranscription({ body, isStream }: ModelRequest, text: string): Reply {
  if (isStream) {
    const events = [
      { type: 'transcript.text.delta', delta: text },
      { type: 'transcript.text.done', text },
    ];
    return streamOf(events.map(event));
  }
  const plain = {
    text: `${text}\n`,
    srt: `1\n00:00:00,000 --> 00:00:01,000\n${text}\n`,
    vtt: `WEBVTT\n\n00:00:00.000 --> 00:00:01.000\n${text}\n`,
  }[String(body.response_format)];
  if (plain)
    return { status: 200, headers: { 'content-type': 'text/plain; charset=utf-8' }, pieces: [plain] };
  if (body.response_format !== 'verbose_json') return jsonReply({ text });
  const scores = { temperature: 0, avg_logprob: 0, compression_ratio: 1, no_speech_prob: 0 };
  const segments = [{ id: 0, seek: 0, start: 0, end: 1, text, tokens: [], ...scores }];
  return jsonReply({ task: 'transcribe', language: 'english', duration: 1, text, segments });
}

function writeImages({ body, model }: ModelRequest): Reply {
  const isInline = body.response_format === 'b64_json' || model.startsWith('gpt-image');
  const image = isInline
    ? { b64_json: PICTURE.toString('base64') }
    : { url: `https://${FILES_HOST}/image.png` };
  const data = Array.from({ length: Math.min(Number(body.n) || 1, MAX_IMAGES) }, () => image);
  return jsonReply({ created: Math.floor(Date.now() / 1000), data });
}

function writeModeration({ body, model }: ModelRequest): Reply {
  const each = (value: unknown) => Object.fromEntries(MODERATION_CATEGORIES.map((name) => [name, value]));
  const result = { flagged: false, categories: each(false), category_scores: each(0) };
  const inputs = listOf(body.input);
  const results = typeof inputs[0] === 'string' ? inputs.map(() => result) : [result];
  return jsonReply({ id: `modr-${randomUUID()}`, model, results });
}

function writeModels({ dialect }: Endpoint): Reply {
  if (dialect === 'ollama') return jsonReply({ models: [{ name: MODEL_NAME, model: MODEL_NAME, size: 0 }] });
  if (dialect === 'gemini')
    return jsonReply({
      models: [{ name: `models/${MODEL_NAME}`, supportedGenerationMethods: ['generateContent'] }],
    });
  const model = { id: MODEL_NAME, object: 'model', type: 'model', created: 0, owned_by: 'threadlab' };
  return jsonReply({ object: 'list', data: [model], has_more: false });
}

export const writePicture = (): Reply => ({
  status: 200,
  headers: { 'content-type': 'image/png' },
  pieces: [PICTURE],
});

export async function writeAnswer(request: ModelRequest, answer: Answer): Promise<Reply> {
  const { endpoint, body } = request;
  switch (endpoint.kind) {
    case 'chat':
      return withBreak(await writeChat(request, answer));
    case 'embeddings':
      return writeEmbeddings(request);
    case 'transcription':
      return writeTranscription(request, answer.text);
    case 'speech': {
      const [type, bytes] = SILENCE[String(body.response_format)] ?? SILENCE.mp3!;
      return { status: 200, headers: { 'content-type': type }, pieces: [bytes] };
    }
    case 'image':
      return writeImages(request);
    case 'moderation':
      return writeModeration(request);
    case 'tokens':
      return jsonReply({
        [endpoint.dialect === 'gemini' ? 'totalTokens' : 'input_tokens']: promptTokens(request),
      });
    case 'models':
      return writeModels(endpoint);
  }
}

const HAS_CONTENT = /"(content|text|delta|response|arguments|partial_json)":"[^"]/;

/** A stream breaks off halfway through its text, and before the events that repeat all of it. */
function withBreak(reply: Reply): Reply {
  const carrying = reply.pieces.flatMap((piece, index) =>
    HAS_CONTENT.test(`${piece}`) && !/^event: \S+\.(done|completed)/.test(`${piece}`) ? index : [],
  );
  if (reply.pieces.length < 2) return reply;
  return { ...reply, breakAfter: (carrying[Math.floor((carrying.length - 1) / 2)] ?? 0) + 1 };
}

/** The objects in a response: itself, or the events of its stream. */
export function eventsIn(reply: Reply): unknown[] {
  const text = bytesOf(reply).toString();
  const whole = parseJson(text);
  if (whole !== undefined) return [whole];
  return text.split('\n').flatMap((line) => parseJson(line.replace(/^data:/, '')) ?? []);
}

/** What a real model said. */
export function readReply({ endpoint }: ModelRequest, reply: Reply): Answer {
  const [type, text] = [String(reply.headers['content-type']), bytesOf(reply).toString()];
  if (!/event-stream|ndjson/.test(type))
    return /json/.test(type) ? readAnswer(parseJson(text)) : { text: text.trimEnd(), toolCalls: [] };
  if (endpoint.name === 'chat' || endpoint.name === 'messages') {
    const collapse = endpoint.name === 'chat' ? aimock.collapseOpenAISSE : aimock.collapseAnthropicSSE;
    const { content = '', toolCalls = [] } = collapse(text);
    return readAnswer({ content, tool_calls: toolCalls.map((call) => ({ function: call })) });
  }
  const events = eventsIn(reply);
  if (endpoint.name === 'responses') return readAnswer(fieldsOf(events.at(-1)).response);
  return readAnswer(endpoint.name === 'transcription' ? events.at(-1) : events);
}
