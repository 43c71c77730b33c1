import type { Button } from '../../gateway/core/content.ts';
import type { Message } from '../../gateway/core/message.ts';
import { invoiceSlugIn } from '../../gateway/core/paying.ts';
import { isDeepLink, openLink, pressButton, refuseButton, sendLocation } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { openApp } from '../mini-app.ts';
import { openInvoice } from '../paying.ts';
import { Icon } from './icon.tsx';
import { Link } from './link.tsx';
import { inlinePrefix } from './suggestions.tsx';

interface Props {
  chat?: ChatModel;
  message: Message;
}

export function InlineButtons({ chat, message }: Props) {
  if (!message.buttons?.length || message.isDeleted) return null;
  return (
    <div class="keys" role="group" aria-label="Buttons">
      {message.buttons.map((row, rowIndex) => (
        <div key={rowIndex}>
          {row.map((button, index) => (
            <InlineButton key={index} chat={chat} message={message} button={button} />
          ))}
        </div>
      ))}
    </div>
  );
}

function InlineButton({ chat, message, button }: Props & { button: Button }) {
  const { text, data, url, inlineQuery, copyText, app, isPay } = button;
  const isInvoiceLink = invoiceSlugIn(url) !== undefined;
  if (url !== undefined && !app && !isInvoiceLink && !isDeepLink(chat, url)) {
    return (
      <Link url={url}>
        <bdi>{text}</bdi> <Icon name="external" />
      </Link>
    );
  }
  const label = <Label message={message} button={button} />;
  if (!chat) return <span>{label}</span>;
  const isPending = chat.state.presses.some((press) => press.messageId === message.id && press.data === data);

  const act = (): unknown => {
    if (app) return openApp(chat, { messageId: message.id, button: text });
    if (isPay || isInvoiceLink) return openInvoice(chat, isPay ? { messageId: message.id } : { link: url });
    if (url !== undefined) return openLink(chat, url);
    if (data !== undefined) return pressButton(chat, message, data);
    if (button.asks === 'flow') return chat.set({ flow: { message, label: text } });
    if (button.asks === 'location') return sendLocation(chat, message);
    if (inlineQuery !== undefined) return chat.prefills.emit(inlinePrefix(chat) + inlineQuery);
    if (copyText === undefined) return refuseButton(chat, text);
    return navigator.clipboard.writeText(copyText).then(
      () => chat.set({ toast: { text: 'Copied' } }),
      () =>
        chat.set({
          toast: { text: `The clipboard is not available. The text is: ${copyText}`, isAlert: true },
        }),
    );
  };

  return (
    <button
      class="secondary"
      title={data ?? copyText ?? url}
      disabled={isPay && message.invoice?.isPaid}
      aria-busy={isPending}
      onClick={act}
    >
      {label} {isPending && <Icon name="clock" />}
    </button>
  );
}

/** A row of a WhatsApp list also has a description. */
function Label({ message, button: { text, data, copyText, app } }: { message: Message; button: Button }) {
  const choices = message.native?.choices as { id: string; description?: string }[] | undefined;
  const description = choices?.find(({ id }) => id === data)?.description;
  return (
    <>
      <bdi>{text}</bdi> {copyText !== undefined && <Icon name="copy" />}
      {app && <Icon name="app" />}
      {description && <small dir="auto">{description}</small>}
    </>
  );
}
