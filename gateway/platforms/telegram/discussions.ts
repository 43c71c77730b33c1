import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import type { Telegram } from './call.ts';
import { forwardOf } from './methods/forwards.ts';
import { nativeOf } from './wire/message.ts';

/** Forwards each post of a channel to its discussion group, and keeps that copy in step with the post. */
export function forwardPostsToDiscussions(telegram: Telegram): void {
  const { ledger } = telegram.core;
  ledger.events.subscribe((event) => {
    if (event.type !== 'message' && event.type !== 'message-changed') return;
    const { message: post } = event;
    const channel = ledger.state.threads.get(post.threadId);
    if (channel?.group?.kind !== 'channel' || post.service) return;
    const discussion = ledger.state.threads.get(channel.group.linkedTo?.threadId ?? '');
    if (!discussion) return;
    if (event.type === 'message') forward(telegram, post, channel, discussion);
    else if (post.editedAt !== undefined || post.isDeleted) follow(telegram, post, discussion);
  });
}

/** Protection keeps users from forwarding a post, and not Telegram. */
function copyOf(telegram: Telegram, post: Message) {
  const fields = { ...nativeOf(post).fields, has_protected_content: undefined };
  return forwardOf(telegram, { ...post, native: { ...post.native, fields } })!;
}

function forward(telegram: Telegram, post: Message, channel: Thread, discussion: Thread): void {
  telegram.core.threads.recordInbound(discussion, {
    ...copyOf(telegram, post),
    author: channel.group!.title,
    // The copy is erased with whoever posted, and is in no transcript.
    user: post.user ?? channel.user,
    userKey: null,
    albumId: post.albumId,
    senderChat: channel.id,
    postId: post.id,
    isPinned: true,
  });
}

function follow(telegram: Telegram, post: Message, discussion: Thread): void {
  const { ledger, threads, deliveries } = telegram.core;
  const copy = ledger.state.history(discussion.id).findLast(({ postId }) => postId === post.id);
  if (!copy || copy.isDeleted) return;
  const { text, spans = [], media, native, buttons = [] } = copyOf(telegram, post);
  const { text: old, spans: oldSpans = [], isTextless, editedAt, revisions: earlier = [] } = copy;
  const isSame =
    JSON.stringify([text, spans, media]) === JSON.stringify([isTextless ? '' : old, oldSpans, copy.media]);
  if (post.isDeleted) threads.amend(copy, { isDeleted: true });
  if (post.isDeleted || isSame) return;
  const revisions = [...earlier, { text: old, spans: oldSpans, isTextless, editedAt }];
  const told = deliveries.enqueue(
    discussion,
    [{ kind: 'edit', messageId: copy.id, revision: revisions.length }],
    copy,
  );
  threads.edit(copy, { text, spans, media, native, buttons, revisions }, told);
}
