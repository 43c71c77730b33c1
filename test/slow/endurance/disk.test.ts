import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onCleanup } from '../../support/cleanup.ts';
import { attach, refusal } from '../../support/gateway.ts';
import { CLI, launch, printed } from '../../support/processes.ts';
import { makeFolder, readAll, USERS } from '../../support/workspace.ts';

const CONFIG = { 'threadlab.json': { users: USERS, bots: [{ name: 'shop', platforms: ['telegram'] }] } };
const UNWRITABLE =
  /Could not write to .*\.threadlab.*\n?.*Free some disk space or correct the folder’s permissions/;

// Each trouble gives a workspace, the command under which the gateway must run, and what starts and ends it.

/** A small disk of the test's own, which needs no root but user namespaces. */
async function smallDisk() {
  const [folder, config] = [makeFolder(), makeFolder(CONFIG)];
  const mount = 'mount -t tmpfs -o size=512k disk "$0" && echo mounted && exec cat';
  const holder = launch('unshare', ['-rm', 'sh', '-c', mount, folder]);
  await printed(holder, /mounted/);
  const seen = `/proc/${holder.child.pid}/root${folder}`;
  cpSync(config, seen, { recursive: true });
  const under = ['nsenter', `-t${holder.child.pid}`, '-U', '-m', '--preserve-credentials', `--wd=${seen}`];
  const remount = (mode) =>
    execFileSync(under[0], [...under.slice(1), 'mount', '-o', `remount,bind,${mode}`, folder]);
  return { folder, seen, under, remount };
}

async function fullDisk() {
  const disk = await smallDisk();
  const ballast = join(disk.seen, 'ballast');
  return {
    ...disk,
    begin: () => assert.throws(() => appendFileSync(ballast, Buffer.alloc(2 ** 20)), { code: 'ENOSPC' }),
    end: () => rmSync(ballast),
  };
}

async function readOnlyDisk() {
  const disk = await smallDisk();
  return { ...disk, begin: () => disk.remount('ro'), end: () => disk.remount('rw') };
}

function readOnlyFolder() {
  const folder = makeFolder(CONFIG);
  const chmod = (mode) => execFileSync('chmod', ['-R', mode, folder]);
  onCleanup(() => chmod('u+w'));
  // Root would write anyway, unless it gives up that power.
  const under = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];
  return { folder, seen: folder, under, begin: () => chmod('a-w'), end: () => chmod('u+w') };
}

function start({ folder, under }) {
  const [command, ...args] = [...under, process.execPath, CLI, 'serve', '--json'];
  return launch(command, args, { cwd: folder });
}

const serve = (place) => attach(place.folder, start(place));
const filesOf = ({ seen }) => readAll(join(seen, '.threadlab'));

async function assertWillNotStart(place) {
  const run = start(place);
  assert.equal(await run.ended, 2);
  assert.match(run.stderr, UNWRITABLE);
  assert.doesNotMatch(run.stderr, /\n +at /);
}

async function assertUnwritable(call) {
  const { code, message, fix } = await refusal(call);
  assert.equal(code, 'store_unwritable');
  assert.match(`${message} ${fix}`, UNWRITABLE);
}

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'disk', '/tmp']).status === 0;

for (const [name, makeTrouble] of Object.entries({
  'a full disk': fullDisk,
  'a read-only disk': readOnlyDisk,
  'a read-only folder': readOnlyFolder,
})) {
  (canMount || makeTrouble === readOnlyFolder ? describe : describe.skip)(name, () => {
    it('stops a start with a clear error, harms nothing, and is forgotten once it is over', async () => {
      const place = await makeTrouble();
      place.begin();
      await assertWillNotStart(place);
      place.end();

      const gateway = await serve(place);
      const id = await gateway.mint();
      await gateway.say(id, 'before');
      await gateway.kill();
      const intact = filesOf(place);
      place.begin();
      await assertWillNotStart(place);
      assert.deepEqual(filesOf(place), intact);
      place.end();
      assert.deepEqual(await (await serve(place)).texts(id), ['before']);
    });

    if (makeTrouble === readOnlyFolder) {
      it('refuses a file and an erasure while the gateway runs, and the next start finishes the erasure', async () => {
        const place = makeTrouble();
        const gateway = await serve(place);
        const [id, erased] = [await gateway.mint(), await gateway.mint('lin')];
        await gateway.say(erased, 'cardamom');
        place.begin();
        await assertUnwritable(gateway.call('sendFile', { id, name: 'a.txt', base64: btoa('notes') }));
        await assertUnwritable(gateway.call('eraseUser', { key: 'lin' }));
        // The journal is open already.
        await gateway.say(id, 'stored');
        assert.equal(await gateway.kill('SIGTERM'), 0);
        place.end();
        assert.deepEqual(await (await serve(place)).texts(id), ['stored']);
        assert.doesNotMatch(Object.values(filesOf(place)).join(), /cardamom/);
      });
    }

    for (const ending of makeTrouble === fullDisk ? ['room is made', 'SIGKILL', 'SIGTERM'] : []) {
      it(`makes a running gateway acknowledge only what it stored, until ${ending}`, async () => {
        const place = await makeTrouble();
        let gateway = await serve(place);
        const [id, telegram] = [await gateway.mint(), await gateway.telegram()];
        const { account: chat_id } = (await gateway.page(id)).thread;
        const acknowledged = [];
        const say = async (text) => acknowledged.push((await gateway.say(id, text)).text);
        await say('before');
        place.begin();
        // The journal's last block still has room, so that a line is torn.
        await assertUnwritable(
          (async () => {
            for (;;) await say(`number ${acknowledged.length}`);
          })(),
        );
        const { status, description } = await telegram('sendMessage', { chat_id, text: 'x'.repeat(2000) });
        assert.ok(status >= 500);
        assert.match(description, /ENOSPC/);
        await assertUnwritable(gateway.call('sendFile', { id, name: 'a.txt', base64: btoa('notes') }));
        assert.deepEqual(await gateway.texts(id), acknowledged);

        if (ending.startsWith('SIG')) await gateway.kill(ending);
        place.end();
        if (ending.startsWith('SIG')) gateway = await serve(place);
        await say('!');
        await gateway.kill();
        assert.deepEqual(await (await serve(place)).texts(id), acknowledged);
      });
    }
  });
}
