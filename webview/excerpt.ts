import { describeMessage } from '../gateway/core/message-text.ts';
import type { Message } from '../gateway/core/message.ts';
import { spanTree, type TextNode } from './span-tree.ts';

const MASK = '▒';

/** A message as plain text for a quote or a list, without WhatsApp's marks and without giving a spoiler away. */
export function excerptOf(message: Message): string {
  const text = spanTree(message.text, message.spans ?? [])
    .map(flatten)
    .join('');
  return describeMessage({ ...message, text });
}

function flatten(node: TextNode): string {
  if (typeof node === 'string') return node;
  if (node.span.type === 'markup') return '';
  const text = node.children.map(flatten).join('');
  return node.span.type === 'spoiler' ? text.replace(/\S/gu, MASK) : text;
}
