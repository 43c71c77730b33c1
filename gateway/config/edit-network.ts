import { findNodeAtLocation, parseTree, type Node } from 'jsonc-parser';
import { fail } from '../core/errors.ts';
import { gapBefore } from './edit-users.ts';
import { CONFIG_FILE } from './file.ts';
import { parseConfig } from './load.ts';
import type { BotConfig } from './schema.ts';

export function withAllowed<Bot extends object>(bot: Bot, hosts: string[] = []): Bot {
  const { network } = bot as Pick<BotConfig, 'network'>;
  if (hosts.length === 0 || network === 'open') return bot;
  return { ...bot, network: { allow: [...new Set([...(network?.allow ?? []), ...hosts])] } };
}

/** Takes the config's text and gives the new text, with all of its comments. */
export function allowHost(text: string, bot: string, host: string): string {
  const { bots } = parseConfig(text);
  const index = bots.findIndex(({ name }) => name === bot);
  const { network } =
    bots[index] ?? fail('unknown_bot', `There is no bot "${bot}".`, `Use one in ${CONFIG_FILE}.`);
  if (network === 'open' || network?.allow.includes(host)) return text;

  const entry = findNodeAtLocation(parseTree(text.replace(/^\uFEFF/, ' '))!, ['bots', index])!;
  const list = findNodeAtLocation(entry, ['network', 'allow']);
  const append = ({ offset, children = [] }: Node, content: string) => {
    const last = children.at(-1);
    const at = last ? last.offset + last.length : offset + 1;
    return text.slice(0, at) + (last ? `,${gapBefore(text, last)}` : '') + content + text.slice(at);
  };
  const quoted = JSON.stringify(host);
  const edited = list ? append(list, quoted) : append(entry, `"network": { "allow": [${quoted}] }`);
  parseConfig(edited);
  return edited;
}
