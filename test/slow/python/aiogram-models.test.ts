import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { METHODS } from '../../../gateway/platforms/telegram/methods/index.ts';
import { describeWith, PYTHON } from '../../support/python.ts';
import { TOUR } from '../../support/telegram-tour.ts';
import { useWorld } from '../../support/telegram-world.ts';
import { ROOT } from '../../support/workspace.ts';

/** aiogram has no model for a former name, and each runs the code of its successor. */
const FORMER_NAMES = ['getChatMembersCount', 'kickChatMember', 'setStickerSetThumb'];
const NEVER_SENT = ['managed_bot'];

/** The server still sends these for old bots, though the reference has dropped them. */
const FORMER_FIELDS = `Chat.accepted_gift_types Chat.all_members_are_administrators
  ChatFullInfo.all_members_are_administrators ChatMemberAdministrator.can_manage_voice_chats
  ChatMemberRestricted.can_send_media_messages ChatPermissions.can_send_media_messages
  Message.left_chat_participant Message.new_chat_member Message.new_chat_participant`.split(/\s+/);

describeWith(PYTHON, 'aiogram’s models', () => {
  const world = useWorld({ verifier: true, guestMode: true, joinRequestQueries: true, stars: 5000 });
  const results = [];
  before(() =>
    world.api.config.use(async (next, method, ...rest) => {
      const answer = await next(method, ...rest);
      if (answer.ok) results.push([method, answer.result]);
      return answer;
    }),
  );

  for (const [name, visit] of Object.entries(TOUR)) {
    it(`get the results and updates of ${name}`, async () => {
      await visit(world);
      await world.updates();
    });
  }

  it('take the result of every method, and every kind of update', () => {
    const script = join(ROOT, 'test/fixtures/python/aiogram_models.py');
    const { problems, updateTypes } = JSON.parse(
      execFileSync(PYTHON, [script], { input: JSON.stringify(results) }),
    );
    const called = new Set([...FORMER_NAMES, ...results.map(([method]) => method)]);
    const updates = results.flatMap(([method, result]) => (method === 'getUpdates' ? result : []));
    const delivered = new Set([...NEVER_SENT, ...updates.flatMap(Object.keys)]);
    assert.deepEqual(
      {
        problems: problems.filter((problem) => !FORMER_FIELDS.includes(problem.replace('unknown ', ''))),
        notInTheTour: [
          ...[...METHODS.keys()].filter((method) => !called.has(method)),
          ...updateTypes.filter((type) => !delivered.has(type)),
        ],
      },
      { problems: [], notInTheTour: [] },
    );
  });
});
