import { quote } from 'shell-quote';
import { CLI, launch, TEST_ENV } from './processes.ts';

/**
 * Runs the command line in a network that has only loopback, so that a guard that fails reaches nothing. `beside` is a
 * shell command that runs there too, and ends with it.
 */
export async function runOffline(cwd, args, { beside = 'true', env } = {}) {
  const script = `PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && ${beside} && ${quote([process.execPath, CLI, ...args])}`;
  const run = launch(
    'unshare',
    ['-Urn', '--pid', '--kill-child', '--mount-proc', 'bash', '-c', `${script}; exit $?`],
    {
      cwd,
      env: { ...TEST_ENV, ...env },
    },
  );
  return { code: await run.ended, output: run.stdout + run.stderr };
}

/** For `beside`: a web server of the owner's, which says each path that it is asked for. */
export const ownersServer = (port) =>
  `read -r < <(${quote([
    process.execPath,
    '-e',
    `require('http').createServer((request, response) => {
      console.error('REACHED', request.url);
      response.end('stock');
    }).listen(${port}, () => console.log())`,
  ])})`;

/** A scenario in which each message gets an answer that matches. */
export const dialogue = (bot, answers) => ({
  'a.chat.yaml': {
    bot: { platforms: ['telegram'], ...bot },
    timeout: '30s',
    steps: Object.entries(answers).flatMap(([say, expect]) => [{ say }, { expect }]),
  },
});
