import assert from 'node:assert/strict';
import { keepForSuite } from '../../support/cleanup.ts';
import { serve } from '../../support/gateway.ts';
import { CLI, launch } from '../../support/processes.ts';
import { fixture, makeWorkspace, USERS, writeFiles } from '../../support/workspace.ts';

const SOURCE = fixture('grammy-two-desks.mjs');
const STOCK = 'https://stock.example/*';
const textsOf = (replies = []) => replies.map(({ text }) => text);

describe('the answer to a step', () => {
  let folder, gateway;
  const step = (fields, options) => gateway.call('performStep', { step: fields, ...options });
  const say = (text, options) => step({ do: 'say', text }, { quiet: '100ms', ...options });
  /** Sends a text by the shell or otherwise, and settles once the bot has printed that it has the text. */
  async function untilHeard(text, send) {
    gateway.events.length = 0;
    const sent = await send(text);
    await gateway.outputLine(new RegExp(`^heard ${text}$`));
    return sent;
  }

  keepForSuite(async () => {
    const files = { 'dist/index.mjs': SOURCE, 'texts.json': { hello: 'Hello' } };
    gateway = await serve((folder = makeWorkspace({ command: 'node dist/index.mjs' }, files)));
    await say('hi');
    await gateway.outputLine(/further token/);
  });

  it('comes from a new build and from edited texts, and no other file restarts the bot', async () => {
    writeFiles(folder, { 'texts.json': { hello: 'Welcome' } });
    const edited = await say('hi');
    assert.deepEqual(textsOf(edited.replies), ['Welcome']);
    assert.ok(edited.notes.includes('texts.json has changed, so shop was restarted.'));

    writeFiles(folder, { 'dist/index.mjs': SOURCE.replace('Back office', 'New office') });
    const built = await say('hi', { bot: 'shop-2' });
    assert.deepEqual(textsOf(built.replies), ['New office']);
    assert.ok(built.notes.includes('dist/index.mjs has changed, so shop was restarted.'));

    const { pid } = await gateway.bot();
    await say('hi');
    writeFiles(folder, { 'answer.json': {}, 'first.chat.yaml': '- say: hi' });
    await say('hi');
    assert.equal((await gateway.bot()).pid, pid);
  });

  it('has an edit of formatting alone, and one of a message that was sent through inline mode', async () => {
    assert.deepEqual(
      (await say('bold')).replies.map(({ text, isEdit }) => [text, isEdit]),
      [
        ['Note', undefined],
        ['Note', true],
      ],
    );
    const { threadId: id } = await gateway.call('openThread', {
      bot: 'shop',
      platform: 'telegram',
      user: 'ada',
    });
    const { queryId } = await gateway.call('askInline', { id, query: 'tea' });
    await gateway.waitFor(({ type }) => type === 'inline-results');
    await gateway.call('chooseInline', { id, queryId, resultId: 'card' });
    const { replies } = await step({ do: 'press', button: 'Vote' }, { quiet: '100ms' });
    assert.deepEqual(replies, [{ text: 'Voted', buttons: [], isEdit: true }]);
  });

  it('has what happened since the last one, though a step between them could not be tried', async () => {
    await untilHeard('markup', async (text) => gateway.say(await gateway.mint('lin'), text));
    await gateway.drained();
    await assert.rejects(step({ do: 'say', photo: 'missing.png' }));
    const { replies, earlier, refused, output, notes } = await say('hi');
    assert.equal(replies.length, 1);
    assert.deepEqual(textsOf(earlier), ['Plain']);
    assert.deepEqual(
      refused.map(({ status }) => status),
      [400],
    );
    assert.ok(output.includes('heard markup'));
    assert.match(notes.join(), /1 refused call and \d+ log lines came before this step/);
  });

  it('comes after a slow call that follows messages which pass for a ticker', async () => {
    // The call outlasts the wait beside a ticker, which ends 5 s after the second message.
    await step({ do: 'http', url: STOCK, delay: '4500ms', times: 1 }, { wait: false });
    const { replies, notes } = await say('steps', { quiet: '500ms' });
    assert.deepEqual(textsOf(replies), [...[1, 2, 3, 4, 5].map((count) => `Step ${count}`), 'In stock']);
    assert.doesNotMatch(String(notes), /keeps sending/);
  });

  it('waits for a call beside that of the step before, and is kept when its command is killed', async () => {
    await step({ do: 'http', url: STOCK, hang: true }, { wait: false });
    await untilHeard('stock', (text) => say(text, { wait: false }));
    await gateway.waitFor(
      ({ type, rules }) => type === 'rules' && rules.some(({ hanging }) => hanging.length),
    );
    assert.match((await say('stock', { timeout: '200ms' })).problem.message, /has not finished/);
    await gateway.drained();

    const run = await untilHeard('stock', (text) =>
      launch(process.execPath, [CLI, 'say', text, '--timeout', '2m'], { cwd: folder }),
    );
    run.child.kill('SIGKILL');
    await run.ended;
    // The killed command's step has given up its turn, and has left its news.
    assert.ok((await step(undefined, { wait: false })).output.includes('heard stock'));
    await step({ do: 'clear http' }, { quiet: '100ms' });
  });

  it('tells of the crash of the process that the bot runs in', async () => {
    const { problem, output } = await say('crash', { bot: 'shop-2' });
    assert.match(problem.message, /exited with code 3/);
    assert.ok(output.includes('The office is on fire'));
    await step({ do: 'purge' }, { bot: 'shop-2', wait: false });
  });

  it('comes with no restart for a file that a bot has written in place', async () => {
    const bot = { name: 'shop', platforms: ['telegram'], command: 'node dist/index.mjs', files: 'in-place' };
    writeFiles(folder, { 'threadlab.json': { users: USERS, bots: [bot] } });
    await say('hi');
    const { pid } = await gateway.bot();
    assert.match((await say('hi')).notes.join(), /visits\.json has changed.*"restart"/);
    assert.doesNotMatch(String((await say('hi')).notes), /has changed/);
    assert.equal((await gateway.bot()).pid, pid);
  });
});
