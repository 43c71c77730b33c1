import type { ComponentChild, ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Span } from '../../gateway/core/content.ts';
import type { Message } from '../../gateway/core/message.ts';
import type { Platform } from '../../gateway/core/model.ts';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import { sendText } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { spanTree, type TextNode } from '../span-tree.ts';
import { IconButton } from './icon.tsx';
import { Link } from './link.tsx';

const TAGS: Record<string, 'strong' | 'em' | 'u' | 's' | 'code' | 'blockquote'> = {
  bold: 'strong',
  italic: 'em',
  underline: 'u',
  strikethrough: 's',
  code: 'code',
  blockquote: 'blockquote',
};

const BLOCKS = ['pre', 'blockquote', 'expandable_blockquote'];

interface Props {
  chat?: ChatModel;
  platform: Platform;
  message: Message;
}

export function FormattedText({ chat, platform, message: { text, spans, role, isDeleted } }: Props) {
  const content = useMemo(() => {
    const all = PLATFORMS[platform].shownSpans?.({ text, spans, role }) ?? spans ?? [];
    return spanTree(text, hideBreaksAfterBlocks(text, all)).map((node) => draw(chat, node));
  }, [chat, platform, role, text, spans]);
  return <span class={isDeleted ? 'text deleted' : 'text'}>{content}</span>;
}

/** A block ends its own line, so the line break after it would leave an empty one. */
const hideBreaksAfterBlocks = (text: string, spans: Span[]): Span[] =>
  spans.flatMap((span) => {
    const end = span.offset + span.length;
    return BLOCKS.includes(span.type) && text[end] === '\n'
      ? [span, { type: 'markup', offset: end, length: 1 }]
      : span;
  });

function draw(chat: ChatModel | undefined, node: TextNode): ComponentChild {
  if (typeof node === 'string') return node;
  const { span, spanText } = node;
  const children = node.children.map((child) => draw(chat, child));
  switch (span.type) {
    case 'markup':
      return null;
    case 'pre':
      return (
        <pre dir="ltr" data-language={span.language}>
          {children}
        </pre>
      );
    case 'spoiler':
      return <Spoiler>{children}</Spoiler>;
    case 'expandable_blockquote':
      return <ExpandableQuote>{children}</ExpandableQuote>;
    case 'text_link':
      return (
        <Link chat={chat} url={span.url ?? ''}>
          {children}
        </Link>
      );
    case 'url':
      return (
        <Link chat={chat} url={hasScheme(spanText) ? spanText : `http://${spanText}`}>
          {children}
        </Link>
      );
    case 'email':
      return <Link url={`mailto:${spanText}`}>{children}</Link>;
    case 'bot_command':
      if (!chat) return <span class="mention">{children}</span>;
      return (
        <button class="command" onClick={() => void sendText(chat, spanText)}>
          {children}
        </button>
      );
    default: {
      const Tag = TAGS[span.type];
      return Tag ? <Tag>{children}</Tag> : <span class="mention">{children}</span>;
    }
  }
}

/** The colon in "example.com:8080" starts a port. */
const hasScheme = (url: string) => /^[a-z][a-z\d+-]*:(?!\d)/i.test(url);

/** It shows its first lines until it is expanded. One that has no more needs no button. */
function ExpandableQuote({ children }: { children: ComponentChildren }) {
  const lines = useRef<HTMLDivElement>(null);
  const [isExpanded, setExpanded] = useState(false);
  const [isCut, setCut] = useState(false);
  useLayoutEffect(() => {
    const box = lines.current!;
    const observer = new ResizeObserver(() => setCut(box.scrollHeight > box.clientHeight + 1));
    observer.observe(box);
    return () => observer.disconnect();
  }, []);
  return (
    <blockquote class="expandable">
      <div ref={lines} class={isExpanded ? undefined : 'collapsed'}>
        {children}
      </div>
      {(isCut || isExpanded) && (
        <IconButton
          icon="down"
          label="Whole quote"
          aria-expanded={isExpanded}
          onClick={() => setExpanded(!isExpanded)}
        />
      )}
    </blockquote>
  );
}

/** Not a <button>, which could not wrap along with the text around it. */
function Spoiler({ children }: { children: ComponentChildren }) {
  const [isShown, setShown] = useState(false);
  if (isShown) return <span class="spoiler">{children}</span>;
  return (
    <span
      class="spoiler"
      role="button"
      aria-label="Show spoiler"
      tabIndex={0}
      onClick={() => setShown(true)}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' && event.key !== ' ') return;
        event.preventDefault();
        setShown(true);
      }}
    >
      <span class="concealed">{children}</span>
    </span>
  );
}
