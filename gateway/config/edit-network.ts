import { findNodeAtLocation, parseTree, type Node } from 'jsonc-parser';
import { fail } from '../core/errors.ts';
import { gapBefore } from './edit-users.ts';
import { CONFIG_FILE } from './file.ts';
import { parseConfig } from './load.ts';
import type { HttpRule } from './rules.ts';
import type { BotConfig } from './schema.ts';

export function withAllowed<Bot extends object>(bot: Bot, hosts: string[] = []): Bot {
  const { network } = bot as Pick<BotConfig, 'network'>;
  if (hosts.length === 0 || network === 'open') return bot;
  return { ...bot, network: { allow: [...new Set([...(network?.allow ?? []), ...hosts])] } };
}

function findBot(text: string, name: string): { bot: BotConfig; entry: Node } {
  const { bots } = parseConfig(text);
  const index = bots.findIndex((bot) => bot.name === name);
  const bot = bots[index] ?? fail('unknown_bot', `There is no bot "${name}".`, `Use one in ${CONFIG_FILE}.`);
  return { bot, entry: findNodeAtLocation(parseTree(text)!, ['bots', index])! };
}

/** Adds an item to a list, or a field to an object. */
function append(text: string, { offset, children = [] }: Node, content: string): string {
  const last = children.at(-1);
  const at = last ? last.offset + last.length : offset + 1;
  const edited = text.slice(0, at) + (last ? `,${gapBefore(text, last)}` : '') + content + text.slice(at);
  parseConfig(edited);
  return edited;
}

/** Takes the config's text and gives the new text, with all of its comments. */
export function allowHost(text: string, name: string, host: string): string {
  const { bot, entry } = findBot(text, name);
  if (bot.network === 'open' || bot.network?.allow.includes(host)) return text;
  const [list, quoted] = [findNodeAtLocation(entry, ['network', 'allow']), JSON.stringify(host)];
  return list ? append(text, list, quoted) : append(text, entry, `"network": { "allow": [${quoted}] }`);
}

/** The same for a stub that answers with an empty object. */
export function addStub(text: string, name: string, { url }: Pick<HttpRule, 'url'>): string {
  const { bot, entry } = findBot(text, name);
  if (bot.http?.some((rule) => rule.url === url && !rule.method && !rule.times)) return text;
  const [list, rule] = [findNodeAtLocation(entry, ['http']), `{ "url": ${JSON.stringify(url)}, "json": {} }`];
  return list ? append(text, list, rule) : append(text, entry, `"http": [${rule}]`);
}
