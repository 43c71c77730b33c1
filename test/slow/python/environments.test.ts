import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import {
  changeTimes,
  describeWith,
  makePythonProject,
  openConsole,
  PYTHON,
  tool,
} from '../../support/python.ts';
import { makeFolder } from '../../support/workspace.ts';

describeWith(PYTHON, 'a Python bot’s environment', () => {
  const PYPROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\n';

  /** Only the environment that the owner made has the module `stock`. */
  async function findsOwnersPackages(folder, python) {
    const install = `import site; open(site.getsitepackages()[0] + "/stock.py", "w").write("TEA = 7")`;
    execFileSync(python, ['-B', '-c', install]);
    const before = changeTimes(folder);
    const { run, gateway } = await openConsole(folder);
    assert.equal(await run('import stock', 'stock.TEA'), '= 7');
    await gateway.call('stopBot', { name: 'shop' });
    assert.deepEqual(changeTimes(folder), before);
  }

  for (const command of ['.venv/bin/python bot.py', '. .venv/bin/activate && python bot.py']) {
    it(`is a venv, in "${command}"`, () => {
      const folder = makePythonProject({ command });
      execFileSync(PYTHON, ['-m', 'venv', '--without-pip', join(folder, '.venv')]);
      return findsOwnersPackages(folder, join(folder, '.venv/bin/python'));
    });
  }

  it('is uv’s, which installs nothing into it', () => {
    const pyproject = `${PYPROJECT}dependencies = ["never-installed"]\n`;
    const folder = makePythonProject(
      { command: `"${tool('uv')}" run bot.py` },
      { 'pyproject.toml': pyproject },
    );
    execFileSync(tool('uv'), ['venv', '-q', '--python', PYTHON], { cwd: folder });
    return findsOwnersPackages(folder, join(folder, '.venv/bin/python'));
  });

  it('is the one that Poetry keeps for the owner’s folder', () => {
    const env = { POETRY_CACHE_DIR: makeFolder({}, 'poetry-'), POETRY_VIRTUALENVS_OPTIONS_NO_PIP: 'true' };
    const command = `"${tool('poetry')}" run python bot.py`;
    const folder = makePythonProject({ command, env }, { 'pyproject.toml': PYPROJECT });
    const options = { cwd: folder, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' };
    const python = execFileSync(tool('poetry'), ['run', 'which', 'python'], options).trim();
    return findsOwnersPackages(folder, python);
  });
});
