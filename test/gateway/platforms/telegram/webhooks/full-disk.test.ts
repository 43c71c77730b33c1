import assert from 'node:assert/strict';
import { Workspace } from '../../../../../gateway/config/workspace.ts';
import { createTelegram } from '../../../../../gateway/platforms/telegram/telegram.ts';
import { Network } from '../../../../../gateway/network/network.ts';
import { onCleanup } from '../../../../support/cleanup.ts';
import { INBOX, makeCore } from '../../../../support/core.ts';
import { webhookServer } from '../../../../support/webhook.ts';
import { makeWorkspace } from '../../../../support/workspace.ts';

describe('a Telegram webhook on a full disk', () => {
  it('reports a confirmation that it cannot store, and sends the update again', async () => {
    const [core, server, crashes] = [makeCore(), await webhookServer(), []];
    const workspace = new Workspace(makeWorkspace({ webhook: { url: server.url, secretToken: 'hush' } }));
    const telegram = createTelegram({
      core,
      workspace,
      network: new Network(core, {}),
      isDebugging: () => false,
      heldPortsOf: () => undefined,
      portRouteOf: () => (port) => port,
      statusOf: () => ({ state: 'running' }),
      onCrash: (error) => crashes.push(error.message),
    });
    telegram.start();
    onCleanup(telegram.close);

    core.say(core.threads.mint(INBOX, 'ada'), 'one');
    const first = await server.next();
    core.ledger.store.commit = () => assert.fail('No space left');
    first.answer();
    assert.deepEqual((await server.next()).update, first.update);
    assert.deepEqual(crashes, ['No space left']);
  });
});
