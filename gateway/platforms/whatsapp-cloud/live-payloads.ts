import type { FileKind, Native } from '../../core/content.ts';
import type { Message } from '../../core/message.ts';
import type { Thread } from '../../core/model.ts';
import { mapTexts } from '../../core/secrets.ts';
import { fieldsOf, itemsOf, mapMappings } from '../../core/json.ts';
import { findUnnamed, hasButton, liveIdsOf, wordingFrom, type LivePayload } from '../shared/live-payloads.ts';
import { storeStandIn } from '../shared/stand-ins.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import { businessOf, userIdOf } from './business.ts';
import { MEDIA_KINDS } from './media.ts';
import { formOf } from './raw-payloads.ts';
import { fileFields } from './webhook-payloads.ts';

/** The data of the button that sent a message. */
function pressedIn({ interactive, button }: Native): unknown {
  const reply = fieldsOf(interactive);
  return fieldsOf(reply[String(reply.type)]).id ?? fieldsOf(button).payload;
}

/** Gives a webhook the business, the messages, the files and the time of this run. All else stays. */
export function makeLive(host: PlatformHost, live: LivePayload): Native {
  const { core, workspace } = host;
  const business = businessOf(host, live.thread.bot);
  const now = core.clock.toWireSeconds(core.clock.now(), live.thread.bot);
  /** This run's own for each of the payload's ids, wherever that stands. */
  const ownIds = new Map<unknown, string | undefined>();

  /** One webhook can bring the messages of several users. */
  function threadOf({ from }: Native): Thread {
    const user = workspace.findPinnedUser('whatsapp-cloud', String(from));
    const known = core.ledger.state.currentThread(business.inbox, String(from));
    return known ?? (user ? core.threads.mint(business.inbox, user.key) : live.thread);
  }

  /** One that is not of this run is taken for the bot's newest, or its newest with that button. */
  function referTo(thread: Thread, id: unknown, pressed: unknown): void {
    if (id === undefined) return;
    const isLike = (sent: Message) => pressed === undefined || hasButton(sent, pressed);
    const own =
      core.ledger.state.findMessage(liveIdsOf(thread).get(id) ?? 0) ?? findUnnamed(core, thread, isLike);
    if (own) liveIdsOf(thread).set(id, own.id);
    ownIds.set(id, own?.platformId);
  }

  function receive(message: Native): void {
    const thread = threadOf(message);
    const type = String(message.type);
    const content = fieldsOf(message[type]);
    referTo(thread, fieldsOf(message.context).id ?? content.message_id, pressedIn(message));
    const kind = Object.entries<FileKind>(MEDIA_KINDS).find(([name]) => name === type)?.[1];
    const media = kind && storeStandIn(core.ledger, content.voice ? 'voice' : kind);
    const own = live.receive(thread, {
      author: workspace.userName(thread.user),
      ...(media ? { media, text: String(content.caption ?? '') } : wordingFrom(content.body)),
    });
    liveIdsOf(thread).set(message.id, own.id);
    message.id = own.platformId;
    ownIds.set(message.from_user_id, userIdOf(business, thread));
    if (!media) return;
    const file = fileFields(host, business, own);
    for (const name of ['id', 'url', 'sha256'] as const) if (name in content) content[name] = file[name];
  }

  const payload = mapMappings(live.payload, (part) => {
    if (part.timestamp !== undefined && ('from' in part || 'id' in part))
      part.timestamp = typeof part.timestamp === 'number' ? now : String(now);
    if ('changes' in part && 'id' in part) part.id = business.accountId;
    if ('phone_number_id' in part) part.phone_number_id = business.phoneNumberId;
    if ('display_phone_number' in part) ownIds.set(part.display_phone_number, business.phone);
    for (const message of itemsOf(part.messages)) receive(message);
    return part;
  });
  if (formOf(payload) === 'message') receive(payload);
  return mapTexts(payload, (text) => ownIds.get(text) ?? text);
}
