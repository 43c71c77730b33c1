import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { serve } from '../support/gateway.ts';
import { listening, runNode } from '../support/processes.ts';
import { exampleFile, makeFolder, makeHandlerWorkspace, ROOT } from '../support/workspace.ts';

describe('the examples', () => {
  it('the demo finds on Telegram what it was told on WhatsApp, after a reset and a restart', async () => {
    const folder = makeFolder({
      'threadlab.json': exampleFile('concierge/threadlab.json'),
      'bot.ts': exampleFile('concierge/bot.ts'),
    });
    let gateway = await serve(folder, []);
    const id = await gateway.mint('ada', 'concierge', 'whatsapp');
    assert.match(await gateway.ask(id, 'I leave at 10 on BA 2490'), /^Noted: flight BA 2490/);
    await gateway.call('resetThread', { id });
    await gateway.kill();

    gateway = await serve(folder, []);
    const askAs = async (user) => gateway.ask(await gateway.mint(user, 'concierge'), 'Which flight am I on?');
    assert.equal(await askAs('ada'), 'Your flight is BA 2490. You told me on WhatsApp.');
    assert.match(await askAs('lin'), /not told me/);
  });

  it('the model bot searches for what has left its context, through a scripted endpoint', async () => {
    const search = {
      id: 'call_1',
      type: 'function',
      function: { name: 'search_chat_history', arguments: '{"query":"LOCKER"}' },
    };
    const script = [
      () => ({ content: 'Noted.' }),
      () => 503,
      () => ({ role: 'assistant', content: null, tool_calls: [search] }),
      ({ messages }) => ({ content: `You said: ${JSON.parse(messages.at(-1).content).messages[0].text}` }),
    ];
    const requests = [];
    const endpoint = createServer(async (request, response) => {
      requests.push({ url: request.url, ...(await json(request)) });
      const message = script.shift()(requests.at(-1));
      response.writeHead(message === 503 ? 503 : 200).end(JSON.stringify({ choices: [{ message }] }));
    });
    const env = { MODEL_URL: `http://127.0.0.1:${await listening(endpoint)}/v1`, MODEL: 'scripted' };
    const network = { allow: [new URL(env.MODEL_URL).host] };
    const gateway = await serve(makeHandlerWorkspace(exampleFile('model/bot.ts'), { env, network }), []);
    const id = await gateway.mint();
    await gateway.ask(id, 'My locker is 17');
    await gateway.call('resetThread', { id });

    assert.equal(await gateway.ask(id, 'Which one is mine?'), 'You said: My locker is 17');
    const { url, messages, tools } = requests[2];
    assert.equal(url, '/v1/chat/completions');
    assert.match(messages[0].content, /context is not the whole chat/);
    assert.deepEqual(messages.slice(1), [{ role: 'user', content: 'Which one is mine?' }]);
    assert.deepEqual(
      tools.map((tool) => tool.function.name),
      ['read_chat_history', 'search_chat_history'],
    );
  });

  it('type-check against the built package’s own types', async () => {
    const compilerOptions = {
      strict: true,
      noEmit: true,
      module: 'nodenext',
      lib: ['es2023', 'dom'],
      types: [],
    };
    const folder = makeFolder({
      'tsconfig.json': {
        compilerOptions: { ...compilerOptions, paths: { threadlab: [join(ROOT, 'dist/types/index.d.ts')] } },
      },
      'bot.ts': `${exampleFile('concierge/bot.ts')}\nexport const wrong = (turn: Turn): string => turn.attempt;`,
    });
    const { stdout } = await runNode([join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd: folder });
    assert.deepEqual(stdout.match(/error TS\d+/g), ['error TS2322'], stdout);
  });
});
