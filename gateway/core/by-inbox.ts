import type { Inbox, Platform } from './model.ts';

/** A map with inboxes for keys. Every message looks one up often, so no key is put together for it. */
export class ByInbox<Value> {
  private readonly bots = new Map<string, Partial<Record<Platform, Value>>>();

  get({ bot, platform }: Inbox): Value | undefined {
    return this.bots.get(bot)?.[platform];
  }

  set({ bot, platform }: Inbox, value: Value): Value {
    this.bots.set(bot, { ...this.bots.get(bot), [platform]: value });
    return value;
  }

  values(): Value[] {
    return [...this.bots.values()].flatMap((platforms) => Object.values(platforms));
  }
}
