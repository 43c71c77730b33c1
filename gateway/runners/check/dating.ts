import type { Conversation } from './report.ts';

const TIME_FIELD = /^timestamp$|[a-z]At$/;

/** Drills move the clock on by months. This moves their chats back, all alike, so that none ends in the future. */
export function backdated(conversations: Conversation[], now = Date.now()): Conversation[] {
  const happenings = conversations.flatMap(({ messages, markers }) => [...messages, ...markers]);
  const leadMs = Math.max(now, ...happenings.map(({ timestamp }) => timestamp)) - now;
  return JSON.parse(JSON.stringify(conversations), (name, value: unknown) =>
    typeof value === 'number' && TIME_FIELD.test(name) ? value - leadMs : value,
  );
}
