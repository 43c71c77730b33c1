import type { Native } from '../../core/content.ts';
import {
  epochSeconds,
  type ImportContext,
  type ImportedEvent,
  type ImportedStep,
  type Logged,
  type LogImporter,
} from '../shared/import/importer.ts';
import { learnPeople, withAliases } from '../shared/import/personal-fields.ts';
import { fieldsOf, hasOnly, isMapping, itemsOf } from '../../core/json.ts';

const OBJECT = 'whatsapp_business_account';
const FILE_TYPE = /^(image|video|audio|document|sticker)$/;

const changesOf = ({ entry }: Native) => itemsOf(entry).flatMap(({ changes }) => itemsOf(changes));
const listIn = (body: Native, name: string) =>
  changesOf(body).flatMap(({ value }) => itemsOf(fieldsOf(value)[name]));
const bodyAround = (change: Native) => ({ object: OBJECT, entry: [{ changes: [change] }] });
const isMessage = ({ type, from, from_user_id: userId }: Native) =>
  typeof type === 'string' && (/^\d+$/.test(String(from)) || typeof userId === 'string');

/** What a bot can tell two status webhooks apart by, besides their ids and times. */
const shapeOf = (body: Native) =>
  JSON.stringify(listIn(body, 'statuses'), (name, value) =>
    typeof value === 'object' || /^(status|code)$/.test(name) ? value : 0,
  );

/** Meta reports on each message of the bot's three times, and so does a replay by itself. */
function withoutRepeatedStatuses(log: Logged[], { notes }: ImportContext): Logged[] {
  const shapes = new Set<string>();
  return log.filter(({ payload, line }) => {
    const statuses = listIn(payload, 'statuses');
    if (statuses.length === 0 || listIn(payload, 'messages').length > 0) return true;
    const isNew = shapes.size < shapes.add(shapeOf(payload)).size;
    if (!isNew) notes.add('Left out: statuses like an earlier one', line);
    return isNew;
  });
}

function stepOf(
  { payload, line }: Logged,
  referred: Set<unknown>,
  { aliases, roster, notes }: ImportContext,
): ImportedStep {
  const body = withAliases(aliases, payload);
  const [messages, contacts] = [listIn(body, 'messages'), listIn(body, 'contacts')];
  const userFor = (phone: unknown, userId: unknown) => {
    const contact = contacts.find(({ wa_id, user_id }) => (phone ? wa_id === phone : user_id === userId));
    const { name, username } = fieldsOf(contact?.profile);
    return roster.user(phone ?? userId, { name, username, phone: phone && `+${phone}` });
  };
  const [user] = [
    ...messages.map(({ from, from_user_id }) => userFor(from, from_user_id)),
    ...listIn(body, 'statuses').map(({ recipient_id, recipient_user_id }) =>
      userFor(recipient_id, recipient_user_id),
    ),
  ];
  const [[change, ...otherChanges], [message = {}]] = [changesOf(body), messages];
  const isUsual = change?.field === 'messages' && otherChanges.length === 0 && isMapping(change.value);
  const { messaging_product: _, ...value } = fieldsOf(change?.value);
  const [text, profile] = [fieldsOf(message.text), fieldsOf(contacts[0]?.profile)];
  const isPlain =
    isUsual &&
    messages.length === 1 &&
    user?.phone !== undefined &&
    !referred.has(listIn(payload, 'messages')[0]!.id) &&
    hasOnly(value, 'metadata contacts messages') &&
    hasOnly(message, 'from from_user_id id timestamp type text') &&
    message.type === 'text' &&
    hasOnly(text, 'body') &&
    typeof text.body === 'string' &&
    text.body.trim() !== '' &&
    user.name !== undefined &&
    profile.name === user.name;
  if (isPlain) return { do: 'say', text: text.body, as: user.key };
  if (messages.some(({ type }) => FILE_TYPE.test(String(type))))
    notes.add('Files download as blank stand-ins', line);
  const isValue = isUsual && ('messages' in value || 'statuses' in value);
  return { do: 'update', payload: isValue ? value : body, live: true, as: user?.key };
}

export const cloudLogs: LogImporter = {
  sign: new RegExp(`object\\\\*["']?\\s*:\\s*\\\\*["']${OBJECT}`),
  whole: (value) =>
    Array.isArray(value.entry) && (value.object ?? OBJECT) === OBJECT && value.entry.length > 0
      ? value
      : undefined,
  around(value) {
    if (typeof value.field === 'string' && fieldsOf(value.value).messaging_product) return bodyAround(value);
    // The answer to a send has "messages" too, but only their ids.
    if (itemsOf(value.messages).some(isMessage) || itemsOf(value.statuses).some(({ recipient_id: id }) => id))
      return bodyAround({ value, field: 'messages' });
    const isWhatsApps = isMessage(value) && String(value.id).startsWith('wamid.');
    return isWhatsApps ? bodyAround({ value: { messages: [value] }, field: 'messages' }) : undefined;
  },
  read(log, context) {
    const referred = new Set<unknown>();
    for (const { payload } of log) {
      learnPeople(context.aliases, payload);
      for (const { context: reply, reaction } of listIn(payload, 'messages'))
        for (const id of [fieldsOf(reply).id, fieldsOf(reaction).message_id]) if (id) referred.add(id);
    }
    const events = withoutRepeatedStatuses(log, context).map((logged): ImportedEvent => {
      const [messages, statuses, contacts] = ['messages', 'statuses', 'contacts'].map((name) =>
        listIn(logged.payload, name),
      ) as [Native[], Native[], Native[]];
      return {
        at: epochSeconds(Number((messages[0] ?? statuses[0])?.timestamp)) * 1000 || undefined,
        sender: [
          ...messages.flatMap(({ from, from_user_id }) => [from, from_user_id]),
          ...statuses.map(({ recipient_id }) => recipient_id),
          ...contacts.map(({ profile }) => fieldsOf(profile).name),
        ],
        toStep: () => stepOf(logged, referred, context),
      };
    });
    return { source: 'logged Cloud API webhooks', platforms: ['whatsapp-cloud'], events };
  },
};
