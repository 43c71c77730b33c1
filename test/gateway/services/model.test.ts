import assert from 'node:assert/strict';
import { keepForSuite } from '../../support/cleanup.ts';
import { refusal } from '../../support/gateway.ts';
import { CONSOLE_BOT, mockModel, openNodeConsole, REAL_KEY, STAND_IN } from '../../support/web.ts';
import { makeWorkspace, readAll } from '../../support/workspace.ts';

const OPENAI = 'https://api.openai.com/v1';
const js = JSON.stringify;
const chatBody = (content, more) => ({ model: 'gpt', messages: [{ role: 'user', content }], ...more });

describe('a Node bot’s calls to models and other hosts', () => {
  let gateway, run, id, real;
  keepForSuite(async () => {
    real = await mockModel();
    const bot = {
      command: 'node bot.mjs',
      network: { allow: [real.host] },
      model: [{ whenLast: 'opening hours', reply: 'Nine to five.' }],
      http: [{ url: 'https://config.example/*', body: 'from the config' }],
    };
    const files = { ...CONSOLE_BOT, 'keys.mjs': 'new Client({ apiKey: process.env.BRAIN }); // openai' };
    ({ gateway, run, id } = await openNodeConsole(makeWorkspace(bot, files)));
  });
  afterEach(() => Promise.all([gateway.call('clearRules', {}), gateway.call('clearFaults', {})]));

  const posting = (url, body, headers) => `(await post(${js(url)}, ${js(body)}, ${js(headers ?? {})}))`;
  const post = (...args) => run(`return ${posting(...args)}.json()`);
  const ask = async (content, base = OPENAI, headers = undefined) => {
    const answer = await post(`${base}/chat/completions`, chatBody(content), headers);
    return answer.choices?.[0].message.content ?? answer;
  };
  const lastCall = async () => (await gateway.call('listModelCalls', {})).calls.at(-1);
  const script = (rule) => gateway.call('scriptModel', rule);
  const hanging = async (rule) =>
    (
      await gateway.waitFor(({ rules }) => rules?.find((each) => each.id === rule.id)?.hanging.length)
    ).rules.find((each) => each.id === rule.id).hanging[0];

  it('get a stand-in answer that depends on the prompt alone, at any base URL', async () => {
    const first = await ask('one');
    assert.match(first, STAND_IN);
    assert.notEqual(await ask('two'), first);
    for (const base of ['https://llm.corp.example:8443/proxy', 'http://localhost:11434/v1'])
      assert.equal(await ask('one', base), first);
    assert.ok(!gateway.events.some(({ type }) => type === 'connection-refused'));
  });

  it('get as many choices as they ask for, in a stream too', async () => {
    await script({ reply: 'Hello there', times: 2 });
    const { choices } = await post(`${OPENAI}/chat/completions`, chatBody('a', { n: 2 }));
    assert.deepEqual(
      choices.map(({ index, message }) => `${index} ${message.content}`),
      ['0 Hello there', '1 Hello there'],
    );
    const stream = await run(
      `return ${posting(`${OPENAI}/chat/completions`, chatBody('a', { n: 2, stream: true }))}.text()`,
    );
    const texts = ['', ''];
    for (const [json] of stream.matchAll(/\{.*/g))
      for (const { index, delta } of JSON.parse(json).choices) texts[index] += delta.content ?? '';
    assert.deepEqual(texts, ['Hello there', 'Hello there']);
  });

  it('are not taken for a model’s by their path alone', async () => {
    const { error } = await post('https://sms.example/v1/messages', { to: '1', text: 'hi' });
    assert.equal(error, 'fetch failed');
    await gateway.outputLine(/refused a connection to sms\.example/);
    const own = `const server = (await load('node:http')).createServer((_, out) => out.end('own')).listen(0);
      await new Promise((done) => server.on('listening', done));
      return (await post('http://localhost:' + server.address().port + '/api/chat', ${js(chatBody('a'))})).text()`;
    assert.equal(await run(own), 'own');
  });

  it('fail visibly where the stand-in has no such API', async () => {
    assert.match(
      (await post(`${OPENAI}/assistants`, {})).error.message,
      /does not simulate POST \/v1\/assistants/,
    );
    assert.match((await post(`${OPENAI}/chat/completions`, {})).error.message, /no "messages"/);
    await gateway.waitFor(({ type, status }) => type === 'refusal' && status === 501);
  });

  it('have a key under each name that the code reads', async () => {
    for (const key of await run('return [process.env["BRA" + "IN"], process.env["OPENAI_API" + "_KEY"]]'))
      assert.match(key, /^sk-threadlab-stand-in/);
  });

  it('follow the rules in order, and then the config’s', async () => {
    await script({ reply: 'lasting', when: 'weather', times: 'always' });
    await script({ reply: 'first', times: 2 });
    await script({ status: 429 });
    assert.equal((await post(`${OPENAI}/embeddings`, { input: 'a' })).error.code, 'rate_limit_exceeded');
    const answers = [];
    for (const text of ['weather', 'a', 'weather', 'opening hours']) answers.push(await ask(text));
    assert.deepEqual(answers, ['first', 'first', 'lasting', 'Nine to five.']);
    assert.deepEqual(await gateway.call('clearRules', {}), { cleared: 1 });
    assert.match(await ask('weather'), STAND_IN);
  });

  it('can be delayed, broken off, and hit by a fault', async () => {
    await script({ delay: '200ms' });
    await ask('a');
    assert.ok((await lastCall()).durationMs >= 190);
    await script({ reply: 'The first half, and then the second half.', breakOff: true });
    const read = await run(`let text = '';
      try { for await (const piece of ${posting(`${OPENAI}/chat/completions`, chatBody('a', { stream: true }))}.body) text += Buffer.from(piece); }
      catch (error) { return [text, error.message]; }`);
    assert.match(read[0], /The first/);
    assert.doesNotMatch(read[0], /second|DONE/);
    assert.equal(read[1], 'terminated');
    await gateway.call('addFault', { kind: 'refuse', service: 'model', status: 503, count: 1 });
    assert.equal((await ask('a')).error.type, 'server_error');
  });

  it('can hang until they are answered by hand, or the rule is cleared', async () => {
    let [rule, asking] = [await script({ hang: true }), ask('a')];
    await gateway.call('answerModelCall', { id: await hanging(rule), reply: 'typed' });
    assert.equal(await asking, 'typed');
    [rule, asking] = [await script({ hang: true }), ask('a')];
    const callId = await hanging(rule);
    await gateway.call('clearRules', {});
    assert.match(await asking, STAND_IN);
    assert.equal(
      (await refusal(gateway.call('answerModelCall', { id: callId, reply: 'late' }))).code,
      'unknown_call',
    );
  });

  it('are logged with their prompt and the message that caused them, while two users wait', async () => {
    const rule = await script({ hang: true, when: 'from ada' });
    const source = (who) => `return ${posting(`${OPENAI}/chat/completions`, chatBody(`from ${who}`))}.status`;
    const adas = await gateway.say(id, source('ada'));
    const callId = await hanging(rule);
    const other = await gateway.mint('lin');
    await run(source('lin'), other);
    assert.deepEqual((await lastCall()).threadIds, [other]);
    await gateway.call('clearRules', {});
    await gateway.replyAfter(adas);
    const { prompt, answer, messageIds, status, url } = await gateway.call('readCall', { id: callId });
    assert.deepEqual([prompt, messageIds, status], [[{ role: 'user', text: 'from ada' }], [adas.id], 200]);
    assert.match(answer.text, STAND_IN);
    assert.equal(url, `${OPENAI}/chat/completions`);
  });

  it('show the conversation that a response id stands for', async () => {
    const first = await post(`${OPENAI}/responses`, {
      model: 'gpt',
      instructions: 'Be brief.',
      input: 'one',
    });
    await post(`${OPENAI}/responses`, { model: 'gpt', input: 'two', previous_response_id: first.id });
    assert.deepEqual(
      (await lastCall()).prompt.map(({ text }) => text),
      ['one', first.output[0].content[0].text, 'two'],
    );
  });

  it('reach an allowed model with the bot’s key, up to a limit', async () => {
    const headers = { authorization: 'Bearer own' };
    assert.equal(await ask('a', real.url, headers), 'Real answer 1');
    assert.equal(real.requests[0].headers.authorization, 'Bearer own');
    assert.deepEqual(
      Object.keys(real.requests[0].headers).filter((name) => name.includes('threadlab')),
      [],
    );
    await run(`await ${posting(`${real.url}/chat/completions`, chatBody('a', { stream: true }))}.text()`);
    const { answer, answeredBy } = await lastCall();
    assert.deepEqual([answer.text, answeredBy], ['Real answer 2', 'real']);
    await script({ reply: 'scripted' });
    assert.equal(await ask('a', real.url), 'scripted');
    await gateway.call('limitRealModelCalls', { limit: 2 });
    assert.match(await ask('a', real.url), STAND_IN);
    assert.deepEqual(await gateway.call('countRealModelCalls', {}), { made: 2, limit: 2, withheld: 1 });
    assert.equal(real.requests.length, 2);
  });

  it('leave no key in the log, though no variable holds it', async () => {
    const key = `${js(REAL_KEY.slice(0, 12))} + ${js(REAL_KEY.slice(12, 22))} + ${js(REAL_KEY.slice(22))}`;
    await run(`const key = ${key};
      await post('https://generativelanguage.googleapis.com/v1beta/models/g:generateContent?key=' + key,
        { contents: [{ parts: [{ text: 'my key is ' + key }] }] })`);
    const call = await lastCall();
    const shown = js([
      call,
      await gateway.call('readCall', { id: call.id }),
      gateway.events,
      readAll(`${gateway.folder}/.threadlab`),
    ]);
    assert.match(call.prompt[0].text, /^my key is \*+$/);
    assert.ok(!shown.includes(REAL_KEY));
  });

  it('are refused until a stub answers them, in each of Node’s clients', async () => {
    const url = 'https://rates.example/eur?appid=hard-coded&day=1';
    assert.equal((await run(`await fetch(${js(url)})`)).code, 'ECONNREFUSED');
    const refused = (await gateway.call('listCalls', { errors: true })).calls.at(-1);
    assert.deepEqual(
      [refused.method, refused.url, refused.isRefused, refused.threadIds],
      ['GET', 'https://rates.example/eur?appid=***&day=1', true, [id]],
    );
    await gateway.call('stubHttp', { url: 'https://rates.example/eur*', json: { usd: 1.1 } });
    const clients = `return [await (await fetch(${js(url)})).text(), await get(${js(url)}),
      await (await (await load('undici')).request(${js(url)})).body.text(), await get('https://config.example/a')]`;
    assert.deepEqual(await run(clients), [...Array(3).fill('{"usd":1.1}'), 'from the config']);
    assert.equal((await run(`await fetch('https://rates.example/gbp')`)).code, 'ECONNREFUSED');
  });

  it('keep the body of a DELETE', async () => {
    await gateway.call('stubHttp', { url: 'b.example/item', body: 'gone' });
    const call = `fetch('https://b.example/item', { method: 'DELETE', body: 'item seven' })`;
    assert.equal(await run(`return (await ${call}).text()`), 'gone');
    const logged = (await gateway.call('listCalls', {})).calls.findLast(({ method }) => method === 'DELETE');
    assert.match(JSON.stringify((await gateway.call('readCall', { id: logged.id })).request), /item seven/);
  });

  it('meet a stub’s status, redirect and count, and the faults', async () => {
    const stub = (rule) => gateway.call('stubHttp', rule);
    await stub({ url: 'a.example/new', status: 204 });
    await stub({ url: 'a.example/old', status: 302, headers: { Location: '/new' } });
    await stub({ url: 'a.example/new', status: 503, times: 1 });
    await stub({ url: 'a.example/new', status: 400, method: 'post' });
    const status = () => run(`return (await fetch('https://a.example/old')).status`);
    assert.deepEqual([await status(), await status()], [503, 204]);
    await gateway.call('addFault', { kind: 'cut', service: 'http', count: 1 });
    assert.equal((await status()).error, 'fetch failed');
  });

  it('take no rule that contradicts itself', async () => {
    for (const [operation, rule, message] of [
      ['scriptModel', { reply: 'a', status: 500 }, /cannot go with an answer/],
      ['scriptModel', { delay: '5' }, /not a duration/],
      ['scriptModel', { bot: 'shoe', reply: 'a' }, /no bot "shoe"/],
      ['stubHttp', { url: 'ftp://a.example' }, /not an http or https URL/],
      ['stubHttp', { url: 'a.example', headers: { a: 'b\nc: d' } }, /one line/],
    ])
      assert.match((await refusal(gateway.call(operation, rule))).message, message);
  });

  it('can be made by a bot that is started by hand', async () => {
    const send = (headers) =>
      fetch(`${gateway.address.url}/model/shop/v1/chat/completions`, {
        method: 'POST',
        headers,
        body: js(chatBody('one')),
      });
    assert.match((await (await send()).json()).choices[0].message.content, STAND_IN);
    assert.equal((await send({ origin: 'https://page.example' })).status, 403);
  });

  it('leave nothing of a user who is erased, even in another’s prompt', async () => {
    const other = await gateway.mint('lin');
    await gateway.call('stubHttp', { url: 'search.example/*' });
    const { id: responseId } = await run(
      `return ${posting(`${OPENAI}/responses`, { model: 'm', input: 'zebra' })}.json()`,
      other,
    );
    await run(
      `await fetch('https://search.example/' + 'zeb' + 'ra'); await post('${OPENAI}/embeddings', { input: 'zeb' + 'ra' })`,
    );
    await gateway.call('eraseUser', { key: 'lin' });
    await post(`${OPENAI}/responses`, { model: 'm', input: 'next', previous_response_id: responseId });
    const { calls } = await gateway.call('listCalls', { limit: 1000 });
    const details = await Promise.all(calls.map((call) => gateway.call('readCall', { id: call.id })));
    assert.doesNotMatch(js([details, await gateway.call('listModelCalls', { masked: false })]), /zebra/);
  });
});
