import type { Message } from '../../core/message.ts';
import type { Arrival } from './channel.ts';
import type { Replica } from './replica.ts';
import type { WorkingSet } from './working-set.ts';

/** Moves one item from the thread's inbox into its record, where the core's runner finds it. */
export async function takeIn(
  { program }: Replica,
  set: WorkingSet,
  seq: number,
  arrival: Arrival,
): Promise<void> {
  const { core, thread } = set;
  const { kind, platformId, sentAt, author, text, media } = arrival;
  // The store drops a second copy, unless the first came to a thread that has since been merged into this one.
  const known = kind === 'message' && !set.isMerged ? undefined : await set.findByPlatformId(platformId);

  if (known || kind === 'edit' || kind === 'deletion') {
    const isTheirs = known?.role === (arrival.isOwn ? 'assistant' : 'user');
    if (isTheirs && kind === 'deletion' && !known.isDeleted) recordDeletion(set, known);
    // With `sentAt`, since the platform has carried it: a refusal of its length would block the inbox for good.
    if (isTheirs && kind === 'edit' && text.trim()) core.threads.edit({ ...known, sentAt }, { text });
    return set.markTaken(seq);
  }

  const quoted = arrival.replyTo === undefined ? undefined : await set.findByPlatformId(arrival.replyTo);
  // A platform may carry a message of nothing but white space, which the record does not take.
  const draft = {
    platformId,
    sentAt,
    author,
    text: text.trim() || media ? text : '[blank]',
    media,
    replyTo: quoted?.id,
  };
  return set.withNewId(() => {
    if (kind === 'message' || !thread.native) followSender(set, arrival);
    if (kind === 'message') core.threads.recordInbound(thread, draft);
    if (kind === 'echo') core.threads.recordEcho(thread, { ...draft, author: program.bot });
    if (kind === 'sent')
      core.threads.recordOutbound(thread, { ...draft, author: program.bot, userKey: set.userKey });
    set.markTaken(seq);
  });
}

/** A stored transcript can only be appended to, so a note tells its readers which entry to flag. */
function recordDeletion({ core, thread }: WorkingSet, message: Message): void {
  const note = { role: 'system', text: '[A message was deleted]', isDeleted: true } as const;
  core.threads.amend(message, { isDeleted: true });
  if (message.userKey)
    core.transcripts.append(thread, {
      ...note,
      userKey: message.userKey,
      platformMessageId: message.platformId,
    });
}

/** Answers follow the address and the timer of the user's last message. A phone number, once known, is the account. */
function followSender({ core, thread }: WorkingSet, { accounts, address, disappearingMs }: Arrival): void {
  const [account = thread.account] = accounts.length > 1 ? accounts : [];
  core.ledger.commit({
    type: 'amend-thread',
    id: thread.id,
    fields: { account, user: account, native: { address, disappearingMs } },
  });
}
