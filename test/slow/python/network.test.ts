import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { keepForSuite, onCleanup } from '../../support/cleanup.ts';
import { dialogue, ownersServer, runOffline } from '../../support/offline.ts';
import { listening } from '../../support/processes.ts';
import { describeWith, makePythonProject, openConsole, py, PYTHON, PYTHONS } from '../../support/python.ts';
import { fixture, makeFolder } from '../../support/workspace.ts';

const IMPORTS = 'import _socket, asyncio, http.client, os, socket, ssl, subprocess, sys';
const GET_ME = '/bot8123456789:short/getMe';
const blocked = (target) => new RegExp(`Threadlab refused a connection to ${target}`);

/** A console bot, a server that it is allowed, and servers that it is not. */
function sealedBot(python) {
  const lab = { reached: 0 };
  keepForSuite(async () => {
    const count = () => createServer((socket) => lab.reached++ + socket.destroy());
    lab.port = await listening(count());
    lab.allowed = await listening(createServer((socket) => socket.end('welcome')));
    lab.sockets = makeFolder({}, 'sockets-');
    lab.path = join(lab.sockets, '.s.PGSQL.5432');
    const unix = count().listen(lab.path);
    const udp = createSocket('udp4', () => lab.reached++).bind(lab.port, '127.0.0.1');
    await Promise.all([once(unix, 'listening'), once(udp, 'listening')]);
    onCleanup(() => [unix.close(), udp.close()]);
    const network = { allow: [`localhost:${lab.allowed}`] };
    Object.assign(lab, await openConsole(makePythonProject({ command: `"${python}" bot.py`, network })));
    await lab.run(IMPORTS, '1');
  });
  afterEach(() => assert.equal(lab.reached, 0));
  return lab;
}

for (const [age, python] of Object.entries({ oldest: PYTHONS.oldest, newest: PYTHONS.newest })) {
  describeWith(python, `the network of a bot on the ${age} Python`, () => {
    const lab = sealedBot(python);

    it('refuses a server on this machine, however it is dialled', async () => {
      const address = `("127.0.0.1", ${lab.port})`;
      for (const dial of [
        `socket.create_connection(("localhost", ${lab.port}))`,
        `_socket.socket().connect(${address})`,
        `socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ${address})`,
        `socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"x"], [], 0, ${address})`,
        `asyncio.run(asyncio.open_connection(*${address}))`,
        `urllib.request.urlopen("http://127.0.0.1:${lab.port}")`,
      ])
        assert.match(await lab.run(dial), /refused a connection|Refused by Threadlab/, dial);
      assert.match(
        await lab.run(`socket.socket(socket.AF_UNIX).connect(${py(lab.path)})`),
        blocked(lab.path),
      );
      assert.equal(
        await lab.run('import errno', `socket.socket().connect_ex(${address}) == errno.ECONNREFUSED`),
        '= True',
      );
      await lab.gateway.outputLine(blocked(`localhost:${lab.port}.*"allow"`));
    });

    it('refuses a host by its name and port, and asks no name server', async () => {
      assert.match(
        await lab.run('socket.create_connection(("db.example.invalid", 5432))'),
        blocked('db.example.invalid:5432'),
      );
      assert.match(
        await lab.run('socket.socket().connect(("b.example.invalid", 81))'),
        blocked('b.example.invalid:81'),
      );
      assert.match(
        await lab.run('_socket.getaddrinfo("c.example.invalid", 80)'),
        blocked('c.example.invalid'),
      );
    });

    it('takes Werkzeug’s probe for its own address for no host to allow', async () => {
      const probe = 'socket.socket(type=socket.SOCK_DGRAM).connect(("10.253.155.219", 58162))';
      assert.match(await lab.run(probe), /unreachable/);
    });

    it('lets it reach what is allowed', async () => {
      assert.equal(
        await lab.run(`socket.create_connection(("localhost", ${lab.allowed})).recv(9)`),
        "= b'welcome'",
      );
    });

    it('lets it reach its own servers, and those of its children', async () => {
      const serving =
        'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1], flush=True); s.accept()[0].send(b"mine")';
      const answer = await lab.run(
        `child = subprocess.Popen([sys.executable, "-c", ${py(serving)}], stdout=-1)`,
        'socket.create_connection(("localhost", int(child.stdout.readline()))).recv(9)',
      );
      assert.equal(answer, "= b'mine'");
      const manager = 'import multiprocessing; manager = multiprocessing.Manager()';
      assert.equal(await lab.run(manager, 'manager.dict(tea=1)["tea"], manager.shutdown()'), '= (1, None)');
    });

    it('leads a client that dials for itself to the gateway, whatever it trusts', async () => {
      const answer = await lab.run(
        'line = http.client.HTTPSConnection("api.telegram.org", context=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))',
        `line.request("GET", "${GET_ME}")`,
        'json.load(line.getresponse())["result"]["is_bot"]',
      );
      assert.equal(answer, '= True');
    });

    it('asks no proxy of the bot’s for a platform, though that proxy is allowed', async () => {
      const tunnel = await lab.run(
        `line = http.client.HTTPSConnection("127.0.0.1", ${lab.allowed})`,
        'line.set_tunnel("api.telegram.org")',
        `line.request("GET", "${GET_ME}")`,
        'line.getresponse().status',
      );
      assert.equal(tunnel, '= 200');
      const opener = `urllib.request.build_opener(urllib.request.ProxyHandler({"https": "127.0.0.1:${lab.allowed}"}))`;
      assert.match(
        await lab.run(`${opener}.open("https://graph.facebook.com/me")`),
        /403: Refused by Threadlab/,
      );
    });

    it('gives the proxy’s variables to its children, and does not see them itself', async () => {
      assert.equal(await lab.run('os.getenv("HTTPS_PROXY")'), `= ${process.env.HTTPS_PROXY ?? 'None'}`);
      assert.match(
        await lab.run('subprocess.getoutput("echo $HTTPS_PROXY")'),
        /^= http:\/\/threadlab:\w+@127\.0\.0\.1:\d+$/,
      );
    });

    it('holds in a child, whatever is done to its environment', async () => {
      const dial = `import socket; socket.create_connection(('127.0.0.1', ${lab.port}))`;
      await lab.run(`argv = [sys.executable, "-c", ${py(dial)}]`, '1');
      for (const env of ['{}', '{"PYTHONPATH": "src"}'])
        assert.match(
          await lab.run(`subprocess.run(argv, env=${env}, capture_output=True).stderr[-400:]`),
          blocked(''),
        );
      for (const change of ['os.environ["PYTHONPATH"] = "src"', 'del os.environ["PYTHONPATH"]'])
        assert.equal(await lab.run(change, 'import shlex', 'os.system(shlex.join(argv)) != 0'), '= True');
      assert.equal(await lab.run('os.waitpid(os.posix_spawn(argv[0], argv, {}), 0)[1] != 0'), '= True');
      const node = py([
        process.execPath,
        '-e',
        `fetch('https://example.invalid${GET_ME}').then((r) => console.log(r.status))`,
      ]);
      assert.equal(await lab.run(`int(subprocess.check_output(${node}, env={}))`), '= 200');
    });
  });
}

describeWith(PYTHON, 'the network of Python drivers that are written in C', () => {
  const lab = sealedBot(PYTHON);

  for (const connect of [
    'psycopg2.connect(%s)',
    'psycopg.connect(%s)',
    'asyncio.run(psycopg.AsyncConnection.connect(%s))',
  ]) {
    it(`holds for ${connect.replace('%s', '')}`, async () => {
      const run = (args, ...before) =>
        lab.run('import psycopg, psycopg2', ...before, connect.replace('%s', args));
      const refused = new RegExp(`^OperationalError: ${blocked(`localhost:${lab.port}`).source}`);
      assert.match(await run(`"postgresql://localhost:${lab.port}/shop"`), refused);
      assert.match(await run(`host="localhost,localhost", port="${lab.allowed},${lab.port}"`), refused);
      assert.match(await run(`"port=${lab.port}"`, 'os.environ["PGHOST"] = "127.0.0.1"'), refused);
      assert.match(await run(`host=${py(lab.sockets)}`), blocked(lab.path));
      assert.match(await run('host="db.example.invalid"'), blocked('db.example.invalid:5432'));
      // The allowed server is no database, so libpq complains of its answer.
      assert.match(
        await run(`host="localhost", port=${lab.allowed}`),
        /^OperationalError: (?!Threadlab).*server/,
      );
    });
  }

  it('holds for mysql-connector-python', async () => {
    const run = (args) =>
      lab.run('import mysql.connector', `mysql.connector.connect(user="shop", use_pure=False, ${args})`);
    assert.match(await run(`port=${lab.port}`), blocked(`localhost:${lab.port}`));
    assert.match(await run(`pool_size=1, port=${lab.port}`), blocked(`localhost:${lab.port}`));
    assert.match(await run(`host="localhost", unix_socket=${py(lab.path)}`), blocked(lab.path));
    assert.match(await run('host="db.example.invalid"'), blocked('db.example.invalid:3306'));
    assert.match(await run(`port=${lab.allowed}`), /Lost connection/);
  });

  it('holds for pymssql and pyodbc', async () => {
    const run = (call) => lab.run('import pymssql, pyodbc', call);
    for (const [call, target] of [
      [`pymssql.connect("localhost:${lab.port}")`, `localhost:${lab.port}`],
      [`pymssql.connect(host=".", port=${lab.port})`, `localhost:${lab.port}`],
      ['pymssql.connect(server=r"db.example.invalid\\SHOP")', 'db.example.invalid:1433'],
      ['pyodbc.connect("Driver={A Driver};SERVER=tcp:db.example.invalid,1500;")', 'db.example.invalid:1500'],
      [`pyodbc.connect("Driver=A; Port=${lab.port}", host="localhost")`, `localhost:${lab.port}`],
      ['pyodbc.connect("Driver={PostgreSQL Unicode};Server=db.example.invalid")', 'db.example.invalid:5432'],
      ['pyodbc.connect("DSN=Shop")', 'shop.odbc.invalid'],
    ])
      assert.match(await run(call), blocked(target));
    assert.match(await run(`pyodbc.connect("Driver=A;Server=localhost,${lab.allowed}")`), /Can't open lib/);
  });

  it('holds for uvloop', async () => {
    await lab.run(
      'import uvloop',
      'async def read(*address): return await (streams := await asyncio.open_connection(*address))[0].read()',
      'async def send(): (await asyncio.get_running_loop().create_datagram_endpoint(asyncio.DatagramProtocol, family=2))[0]' +
        `.sendto(b"x", ("127.0.0.1", ${lab.port}))`,
      'async def greet(): return (await asyncio.open_connection("api.telegram.org", 443, ssl=True))[1].get_extra_info("peercert")',
      '1',
    );
    assert.match(
      await lab.run(`uvloop.run(read("127.0.0.1", ${lab.port}))`),
      blocked(`localhost:${lab.port}`),
    );
    assert.match(
      await lab.run('uvloop.run(read("db.example.invalid", 81))'),
      blocked('db.example.invalid:81'),
    );
    assert.match(
      await lab.run(`uvloop.run(asyncio.open_unix_connection(${py(lab.path)}))`),
      blocked(lab.path),
    );
    assert.match(await lab.run('uvloop.run(send())'), blocked(`localhost:${lab.port}`));
    assert.equal(await lab.run(`uvloop.run(read("localhost", ${lab.allowed}))`), "= b'welcome'");
    assert.match(await lab.run('uvloop.run(greet())'), /api\.telegram\.org/);
  });

  it('holds for aiodns', async () => {
    const query = `async def query(): await aiodns.DNSResolver(["127.0.0.1:${lab.port}"]).query_dns("example.invalid", "A")`;
    assert.match(await lab.run('import aiodns', query, 'asyncio.run(query())'), blocked('example.invalid'));
  });

  it('leads requests to the gateway when PySocks has taken over every socket', async () => {
    const answer = await lab.run(
      'import requests, socks',
      `socks.set_default_proxy(socks.SOCKS5, "127.0.0.1", ${lab.port})`,
      'socket.socket = socks.socksocket',
      `requests.get("https://api.telegram.org${GET_ME}").json()["ok"]`,
    );
    assert.equal(answer, '= True');
  });
});

describeWith(
  process.platform === 'linux' && PYTHON,
  'a Python bot that runs a database’s own programs',
  () => {
    it('reaches only what is allowed with them', async () => {
      const get = (port) => `urllib.request.urlopen("http://localhost:${port}/own").read()`;
      const dump = (port) =>
        `__import__("subprocess").run(["bash", "-c", "printf 'GET /dump${port} HTTP/1.0\\r\\n\\r\\n' > /dev/tcp/127.0.0.1/${port}; sleep 0.5"]) and "done"`;
      const bot = { command: `"${PYTHON}" bot.py`, network: { allow: ['localhost:7001'] } };
      const folder = makeFolder({
        'bot.py': fixture('python/console_bot.py'),
        'backup.py': 'import os\nos.system(f"PGPASSWORD={password} /usr/bin/pg_dump shop")',
        ...dialogue(bot, { [dump(7001)]: '= done', [dump(7002)]: '= done', [get(7001)]: 'stock' }),
      });
      const beside = [ownersServer(7001), ownersServer(7002)].join(' && ');
      const { code, output } = await runOffline(folder, ['test'], { beside });
      assert.equal(code, 0, output);
      assert.deepEqual(output.match(/REACHED .*/g), ['REACHED /dump7001', 'REACHED /own']);
    });
  },
);
