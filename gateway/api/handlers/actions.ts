import { fail, refuse } from '../../core/errors.ts';
import { describeFile } from '../../core/files.ts';
import { MAX_FILE_BYTES } from '../../core/limits.ts';
import { rulesOf } from '../../core/platform.ts';
import { COMMAND_MENU } from '../../core/turns/commands.ts';
import type { Handlers, Services } from './services.ts';

export function actionHandlers({ core, workspace }: Services) {
  const { threads, actions, inlineQueries } = core;
  function inThread(id: string, user?: string) {
    const thread = threads.get(id);
    return [thread, user ?? thread.user] as const;
  }
  function onMessage({ id, user, messageId }: { id: string; user?: string; messageId: number }) {
    const [thread, actor] = inThread(id, user);
    return [thread, actor, threads.message(thread, messageId)] as const;
  }

  return {
    sendMessage({ id, user, fromBot, ...content }) {
      const [thread, actor] = inThread(id, user);
      const { text, location, contact } = content;
      if (fromBot) return { ...threads.recordEcho(thread, { author: thread.bot, text }) };
      if ([text, location, contact].filter(Boolean).length > 1) {
        refuse('A message is a text, a location or a contact.', 'Send them one by one.');
      }
      const media =
        (location && { kind: 'location' as const, name: `${location.latitude}, ${location.longitude}` }) ??
        (contact && { kind: 'contact' as const, name: `${contact.name}, ${contact.phone}` });
      const message = actions.say(thread, actor, media ? { media, ...content } : content);
      if (text.trim() === workspace.resetCommandOf(thread.bot)) threads.reset(thread, true);
      return message;
    },
    sendFile({ id, user, name, base64, kind, ...content }) {
      const [thread, actor] = inThread(id, user);
      const bytes = Buffer.from(base64, 'base64');
      if (bytes.length === 0 || /[^\w+/=\s-]/.test(base64))
        refuse('The file is not in base64.', 'Encode its bytes alone.');
      if (bytes.length > MAX_FILE_BYTES)
        fail('request_too_large', 'The file is over 50 MiB.', 'Send a smaller one.');
      const described = describeFile(bytes, name);
      const media = {
        kind: kind ?? (described.width && described.mimeType !== 'image/gif' ? 'photo' : 'document'),
        ...described,
      } as const;
      if (media.kind === 'photo' && !media.width)
        refuse(`${name} is not an image.`, 'Send it as a document.');
      actions.requireMayWrite(thread, actor, 'send_media');
      const file = { id: core.ledger.store.saveFile(bytes), size: bytes.length };
      return { ...actions.say(thread, actor, { ...content, media: { ...media, file } }) };
    },
    editMessage(input) {
      const [thread, user, message] = onMessage(input);
      actions.edit(thread, user, message, input.text);
      return message;
    },
    deleteMessage: (input) => actions.delete(...onMessage(input)),
    react: (input) => actions.react(...onMessage(input), input.emoji),
    pressButton: (input) => ({ pressId: actions.press(...onMessage(input), input.button) }),
    vote: (input) => actions.vote(...onMessage(input), input.options),
    setBlocked: ({ id, blocked }) => actions.setBlocked(threads.get(id), blocked),
    listCommands({ id, user }) {
      const [thread, actor] = inThread(id, user);
      if (core.directory.hasHandler(thread.bot)) return { commands: COMMAND_MENU };
      return { commands: rulesOf(core.platforms, thread.platform).commandMenu?.(thread, actor) ?? [] };
    },
    askInline: ({ id, user, query }) => ({ queryId: inlineQueries.ask(...inThread(id, user), query) }),
    chooseInline: ({ id, queryId, resultId }) => inlineQueries.choose(threads.get(id), queryId, resultId),
  } satisfies Partial<Handlers>;
}
