import assert from 'node:assert/strict';
import { keepForSuite } from '../../support/cleanup.ts';
import { assertTimersKeepOrder, openClockLab, timed, unmet } from '../../support/clock.ts';
import { describeWith, makePythonProject, py, PYTHON, PYTHONS } from '../../support/python.ts';
import { fixture } from '../../support/workspace.ts';

const RUNS = [...Object.entries(PYTHONS), ['usual, on uvloop,', PYTHON, { UVLOOP: '1' }]];

for (const [name, python, env] of RUNS) {
  describeWith(python, `the clock of a bot on the ${name} Python`, () => {
    let lab;
    keepForSuite(async () => {
      const files = { 'bot.py': fixture('clock/evaluator.py') };
      const folder = makePythonProject({ command: `${python} bot.py`, env }, files);
      lab = await openClockLab(folder, { ok: 'say("ok")' });
      await lab.run('import concurrent.futures, datetime, hashlib, logging, queue, time', 'HOUR = 3600');
    });
    afterEach(() => assert.doesNotMatch(lab.output.join('\n'), /Error|Traceback/));

    it('fires each kind of timer in order, once, and none early', async () => {
      await lab.run(
        'async def sleeping(): await asyncio.sleep(3 * HOUR); say("asyncio")',
        'async def waiting():',
        '  try: await asyncio.wait_for(asyncio.Event().wait(), 4 * HOUR)',
        '  except asyncio.TimeoutError: await asyncio.to_thread(say, "wait_for")',
        'def taking():',
        '  try: queue.Queue().get(timeout=5 * HOUR)',
        '  except queue.Empty: say("queue")',
        'for work in (sleeping, waiting, taking, lambda: (time.sleep(HOUR), say("sleep"))): start(work)',
        'threading.Timer(2 * HOUR, say, ["Timer"]).start()',
        'cancelled = threading.Timer(HOUR, say, ["cancelled"]); cancelled.start(); cancelled.cancel()',
        'loop.call_soon_threadsafe(lambda: loop.call_later(HOUR, say, "cancelled").cancel())',
        'loop.call_soon_threadsafe(lambda: loop.call_at(loop.time() + 6 * HOUR, say, "call_at"))',
      );
      await lab.advance('59m');
      await lab.expectSilence();
      await lab.advance('2d');
      assert.deepEqual(await lab.texts(6), ['sleep', 'Timer', 'asyncio', 'wait_for', 'queue', 'call_at']);
    });

    it('moves past a sleep that never ends', async () => {
      await lab.run(
        'async def forever(): await asyncio.sleep(float("inf"))',
        'start(forever)',
        'threading.Timer(HOUR, say, ["Timer"]).start()',
      );
      await lab.advance('2h');
      assert.deepEqual(await lab.texts(1), ['Timer']);
    });

    it('shows a timer its own time, on every clock and on the wire', async () => {
      await lab.run(
        'D = datetime.datetime',
        'read = lambda: [time.time(), time.monotonic(), time.time_ns() / 1e9, D.now().timestamp(),',
        '  D.now(datetime.timezone.utc).timestamp(), D.utcnow().timestamp(), D.today().timestamp(),',
        '  time.mktime(time.localtime()), time.mktime(time.strptime(time.strftime("%c"))), loop.time()]',
        'before = [*read(), time.time()]',
        'def tell():',
        '  after = [*read(), say("now")["date"]]',
        '  say({round((b - a) / 60) for a, b in zip(before, after)})',
        '  logging.Formatter("%(asctime)s").format(logging.makeLogRecord({}))',
        '  say(type(D.now()) is type(D.min) is D and datetime.date.today() == D.now().date())',
        'threading.Timer(HOUR, tell).start()',
      );
      await lab.advance('5h');
      assert.deepEqual(await lab.texts(3), ['now', '{60}', 'True']);
    });

    it('lets a timer’s work finish before the next fires', async () => {
      await lab.run(
        'async def first():',
        '  await asyncio.sleep(HOUR)',
        '  await asyncio.to_thread(hashlib.pbkdf2_hmac, "sha256", b"a", b"b", 200_000)',
        '  await asyncio.to_thread(os.system, "sleep 0.1")',
        '  say("first")',
        'start(first); threading.Timer(HOUR + 60, say, ["second"]).start()',
      );
      await lab.advance('2h');
      assert.deepEqual(await lab.texts(2), ['first', 'second']);
    });

    it('keeps the order of any timers', () =>
      assertTimersKeepOrder(lab, {
        kindCount: 2,
        numRuns: 5,
        start: (timers) =>
          lab.run(
            'fired, began = [], time.time()',
            'def note(own, id): own.append([id, (time.time() - began) / HOUR])',
            'def fire(own, id, follow_up):',
            '  note(own, str(id))',
            '  if follow_up: threading.Timer(follow_up * HOUR, note, [own, f"{id}+"]).start()',
            'def in_thread(own, id, hours, is_repeated, follow_up):',
            '  while own is fired:',
            '    time.sleep(hours * HOUR); fire(own, id, follow_up)',
            '    if not is_repeated: break',
            'async def on_loop(own, id, hours, is_repeated, follow_up):',
            '  while own is fired:',
            '    await asyncio.sleep(hours * HOUR); fire(own, id, follow_up)',
            '    if not is_repeated: break',
            `for id, (kind, *rest) in enumerate(json.loads(${py(JSON.stringify(timers))})):`,
            '  start((in_thread, on_loop)[kind], fired, id, *rest)',
          ),
        async read() {
          await lab.say('say(json.dumps(fired))');
          return JSON.parse((await lab.expect('['))[0].text);
        },
      }).finally(() => lab.run('fired = None')));

    it('catches a late reply, from a sleep or from work that it cannot skip', async () => {
      await lab.say('time.sleep(9); time.sleep(9); say("late")');
      assert.ok((await timed(() => unmet(lab.expectSilence(), /there was "late"/))) < 5000);
      await lab.say('os.system("sleep 0.7"); say("busy")');
      await unmet(lab.expectSilence(), /there was "busy"/);
    });

    it('is soon seen to be silent', async () => {
      await lab.run();
      assert.ok((await timed(() => lab.expectSilence())) < 3000);
    });
  });
}
