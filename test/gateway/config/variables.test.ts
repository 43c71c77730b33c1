import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { delimiter, join } from 'node:path';
import { inspect } from 'node:util';
import { withoutSecrets } from '../../../gateway/cli/check-secrets.ts';
import { Config } from '../../../gateway/config/schema.ts';
import { fillBotVariables, fillStepVariables, learnSecretsOf } from '../../../gateway/config/variables.ts';
import { maskAll, maskForLog, nameSecrets } from '../../../gateway/core/secrets.ts';
import { shortened } from '../../../gateway/core/wording.ts';
import { Payload } from '../../../gateway/network/traffic/payload.ts';
import { onCleanup } from '../../support/cleanup.ts';
import { makeFolder } from '../../support/workspace.ts';

/** What a process has learnt it keeps, so each test has values of its own. */
const newKey = () => `k9${randomBytes(15).toString('hex')}`;

function learn(settings, files = {}) {
  const folder = makeFolder(files);
  const [bot] = Config.parse({ bots: [{ name: 'shop', platforms: ['telegram'], ...settings }] }).bots;
  learnSecretsOf(bot, folder);
  return { bot, folder };
}

function inherit(variables) {
  Object.assign(process.env, variables);
  onCleanup(() => Object.keys(variables).forEach((name) => delete process.env[name]));
}

describe('a bot’s secrets', () => {
  it('are masked however a program prints them', () => {
    const value = `tango "fox\\trot" é&<lima>/100%`;
    learn({ env: { ANYTHING: value } });
    for (const text of [
      value,
      JSON.stringify(JSON.stringify({ value })),
      JSON.stringify(value).replace('é', '\\u00e9'),
      inspect({ value }),
      encodeURIComponent(JSON.stringify(value)),
      String(new URLSearchParams({ value })),
      value.replace('&', '&amp;').replace('<', '&lt;').replace('>', '&gt;'),
      JSON.stringify(shortened(`It is ${value}`, 18)),
    ]) {
      assert.match(maskForLog(`before ${text} after`), /^before .*\*{8}.* after$/);
      assert.doesNotMatch(maskForLog(text), /tango|fox|lima/);
    }
  });

  it('are masked in part: a password, a line, a piece of a key', () => {
    const [line, listed, wrapped, inPath] = [newKey(), newKey(), newKey(), newKey()];
    learn({
      env: {
        DB: 'postgres://bot:p%40ss-word@db.invalid/shop',
        DSN: 'Server=db;Password=sesame;',
        PEM: `-----BEGIN KEY-----\n${line}\n-----END KEY-----`,
        KEYS: `${listed},${wrapped}`,
        HOOK: `https://hooks.invalid/services/${inPath}`,
      },
    });
    const basic = Buffer.from('bot:p@ss-word').toString('base64').replace(/=+$/, '');
    for (const part of ['p@ss-word', 'p%40ss-word', basic, 'sesame', line, listed, wrapped.slice(9), inPath])
      assert.equal(maskForLog(`(${part})`), `(${'*'.repeat(part.length)})`);
  });

  it('come from the environment, the command and every .env file that it may load', () => {
    const keys = Array.from({ length: 9 }, newKey);
    inherit({ INHERITED: keys[0] });
    learn(
      { cwd: 'apps/bot', command: `npm start -- --key=${keys[1]}` },
      {
        '.env': `\uFEFFA=${keys[2]}\r\nexport B = "${keys[3]}" # note\r\nC=abc#sharp-end\r\nC=later-line`,
        'apps/bot/.env.local': Buffer.from(`\uFEFFD='${keys[4]}'`, 'utf16le'),
        'apps/bot/config/prod.env': `E="${keys[5]}\n${keys[6]}"`,
        'apps/bot/package.json': { scripts: { start: 'node --env-file=../keys bot.js' } },
        'apps/keys': `F=${keys[7]}`,
        'apps/.env': `G=${keys[8]}`,
        'apps/bot/.env/pyvenv.cfg': '',
      },
    );
    for (const value of [...keys, 'abc#sharp-end', 'later-line']) assert.match(maskForLog(value), /^\*+$/);
  });

  it('come from an inherited variable whose name ends like a search path’s', () => {
    const [key, folder] = [newKey(), makeFolder()];
    const folders = [folder, join(folder, 'lib')].join(delimiter);
    inherit({ WEBHOOK_PATH: `/hook/${key}`, PYTHONPATH: folders });
    learn({});
    assert.match(maskForLog(`/hook/${key}`), /^\*+$/);
    assert.equal(maskForLog(folders), folders);
  });

  it('leave harmless values, and the fields that programs read', () => {
    const folder = makeFolder();
    const harmless = ['3000', 'true', 'production', '600000', 'http://localhost:3000/hook', './data/bot.db'];
    harmless.push(folder, join(folder, 'auth'), 'Europe/Berlin', 'blocked');
    learn({ env: { ...harmless, NAME: 'corner-shop', ADMIN: '7351902846' } });
    for (const value of harmless) assert.equal(maskForLog(value), value);
    assert.deepEqual(maskAll({ id: 'corner-shop', reason: 'corner-shop' }), {
      id: 'corner-shop',
      reason: '*'.repeat(11),
    });
    assert.deepEqual(new Payload({ chat_id: 7_351_902_846, 'corner-shop': 'to 7351902846' }).read(), {
      chat_id: 7_351_902_846,
      '***********': 'to **********',
    });
  });

  it('are saved by name in a step, and come back when it runs', () => {
    const key = newKey();
    const { bot, folder } = learn({}, { '.env': `ADMIN_WORD=${key}` });
    const text = `/login ${key} \${env.HOME}`;
    assert.equal(nameSecrets(text), '/login ${env.ADMIN_WORD} $${env.HOME}');
    assert.deepEqual(fillStepVariables([{ text: nameSecrets(text) }], bot, folder), [{ text }]);
  });

  it('are saved by name in a command, which gives the bot the same arguments again', () => {
    const folder = makeFolder({
      'bot.js': 'console.log(JSON.stringify([process.env.PIN, ...process.argv.slice(2)]))',
    });
    const [key, odd] = [newKey(), 'it\'s a "$ecret"; #1'];
    const command = `PIN=9182736 node bot.js --port 3000 --key=${key} --password swordfish 'it'\\''s a "$ecret"; #1' "db://a:letmein@$HOME/x"`;
    const { reference, variables } = withoutSecrets({ command, env: { MODEL: key } }, 'telegram', folder);
    assert.deepEqual(reference.env, { MODEL: '${env.MODEL}' });
    assert.match(
      reference.command,
      /^PIN=\$\{env.PIN\} node bot.js --port 3000 --key=\$\{env.MODEL\} --password/,
    );
    assert.doesNotMatch(reference.command, /swordfish|ecret|letmein/);
    const values = { MODEL: key, PIN: '9182736', THREADLAB_PASSWORD: 'swordfish', THREADLAB_ARGUMENT: odd };
    assert.deepEqual([...variables.keys()], [...Object.keys(values), 'THREADLAB_ARGUMENT_2']);

    inherit(values);
    assert.throws(() => fillBotVariables(reference), /needs THREADLAB_ARGUMENT_2 from the environment/);
    inherit({ THREADLAB_ARGUMENT_2: 'db://a:letmein@' });
    const run = (text) => execSync(text, { cwd: folder, encoding: 'utf8' });
    assert.equal(run(fillBotVariables(reference).command), run(command));
  });

  it('are not seen in ordinary commands', () => {
    const folder = makeFolder({ 'dist/Main2x.js': '', 'node_modules/dotenv/config.js': '' });
    for (const command of [
      'npm run build && npm run start:development',
      'node --require dotenv/config --env-file=.env.local --max-old-space-size=4096 dist/Main2x.js 2>&1',
      'cd service; NODE_ENV=production python3.12 -m mypackage.shop_bot --token ${telegram.token} "$API_KEY"',
      'npx nodemon --watch src --exec "node src/index.js"',
    ])
      assert.equal(withoutSecrets({ command }, 'telegram', folder).reference.command, command);
  });
});
