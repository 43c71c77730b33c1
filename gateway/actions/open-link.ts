import { refuse } from '../core/errors.ts';
import { isGroup } from '../core/groups.ts';
import { isPresent } from '../core/membership.ts';
import { Message } from '../core/message.ts';
import type { Platform } from '../core/model.ts';
import { rulesOf } from '../core/platform.ts';
import { isFromBot } from '../driver/chat-log.ts';
import { PLATFORMS } from '../platforms/registry.ts';
import { chatStep, defineAction } from './action.ts';
import { setBlocked } from './block.ts';
import { fields, Text, where } from './fields.ts';
import { Acting, actorIn, ById, defineRoute } from './route.ts';
import { failToFind } from './targets.ts';

const route = defineRoute({
  name: 'openLink',
  method: 'POST',
  path: '/threads/:id/link',
  summary: 'Opens a deep link to the bot, and sends what the user’s app then would',
  params: ById,
  input: Acting.extend({ url: Text.max(4096) }),
  output: Message,
  apply({ url, ...input }, services) {
    const { core } = services;
    const { thread, user } = actorIn(core, input);
    const { textOfLink } = rulesOf(core.platforms, thread.platform);
    const { pattern, example } = PLATFORMS[thread.platform].deepLinks;
    const address = url.match(pattern)?.[0] === url && URL.parse(url.replace(/^(?!\w+:)/, 'https://'));
    if (!address || !textOfLink) return refuse('That is not a deep link.', `Use one such as ${example}.`);
    const text = textOfLink(thread, address);
    if (!isGroup(thread)) void setBlocked.apply({ id: thread.id, blocked: false }, services);
    else if (!isPresent(thread.group.bot)) {
      core.speakers.requireMayWrite(thread, user, 'invite_users');
      core.groups.setMembership(thread, undefined, { status: 'member' }, user);
    }
    return { ...core.speakers.say(thread, user, { text }) };
  },
});

export function deepLinksIn({ text, spans = [], buttons = [] }: Message, platform: Platform): string[] {
  const all = [text, ...[...spans, ...buttons.flat()].map(({ url }) => url)].join(' ');
  return all.match(PLATFORMS[platform].deepLinks.pattern) ?? [];
}

export const openLink = defineAction({
  routes: [route],
  steps: [
    chatStep({
      name: 'open link',
      main: 'url',
      fields: fields('A user opens a deep link to the bot.', {
        url: Text.optional().describe('By default, the newest that the bot has sent in any chat.'),
        ...where,
      }),
      timing: 'follow-up',
      prompt: () => 'a deep link',
      async perform({ url: given }, chat, { call, waiter, participants, platform }) {
        const newest = () =>
          participants.allLogs
            .flatMap(({ messages }) => [...messages.values()].filter(isFromBot))
            .toSorted((a, b) => a.id - b.id)
            .flatMap((sent) => deepLinksIn(sent, platform))
            .at(-1);
        // An old link serves only if no new one is coming.
        const old = given ? undefined : newest();
        if (old && participants.allLogs.some((log) => log.isAwaiting))
          await waiter.forPause(() => newest() !== old);
        const ending = given ? undefined : await waiter.forOutput(newest);
        const url = given ?? newest() ?? failToFind(chat, 'a deep link', waiter.explain(ending!));
        await call(route, { id: chat.id, user: chat.user, url });
      },
    }),
  ],
});
