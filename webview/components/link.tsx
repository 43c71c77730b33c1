import type { ComponentChildren } from 'preact';
import { invoiceSlugIn } from '../../gateway/core/paying.ts';
import { isDeepLink, openLink } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { openInvoice } from '../paying.ts';

const PROTOCOLS = new Set(['http:', 'https:', 'mailto:', 'tg:']);

/** Anything else stays text: `javascript:` would run in a browser, and `command:` in the editor. */
export function Link({
  url,
  chat,
  children,
}: {
  url: string;
  chat?: ChatModel;
  children: ComponentChildren;
}) {
  const address = URL.parse(url);
  // An invoice exists only here, so its link leads nowhere on Telegram.
  if (chat && invoiceSlugIn(url)) {
    return (
      <button class="command" title={url} onClick={() => void openInvoice(chat, { link: url })}>
        {children}
      </button>
    );
  }
  if (chat && isDeepLink(chat, url)) {
    return (
      <button class="command" title={url} onClick={() => void openLink(chat, url)}>
        {children}
      </button>
    );
  }
  return address && PROTOCOLS.has(address.protocol) ? (
    <a href={address.href} title={address.href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    <span>{children}</span>
  );
}
