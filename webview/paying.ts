import type { Input } from '../gateway/api/operations.ts';
import type { Payment } from '../gateway/core/payment.ts';
import type { ChatModel } from './chat-model.ts';
import { actorOf, type Paying } from './chat-state.ts';

export function openInvoice(
  chat: ChatModel,
  source: Paying['source'],
  onClose?: Paying['onClose'],
): Promise<boolean> {
  return chat.inThread(async (id) => {
    const invoice = await chat.host.client('readInvoice', { id, ...source });
    chat.set({ paying: { source, invoice, onClose } });
  });
}

/** In turn with the thread's events, so that the bot's answer finds the payment that it is about. */
function advancePayment(chat: ChatModel, request: (id: string) => Promise<Payment>): Promise<void> {
  return chat.enqueue(async () => {
    const payment = await request(chat.state.threadId ?? '');
    const { paying } = chat.state;
    if (paying) chat.set({ paying: { ...paying, payment } });
  });
}

export const pay = (chat: ChatModel, { source }: Paying, checkout: Partial<Input<'pay'>>) =>
  advancePayment(chat, (id) =>
    chat.host.client('pay', { ...checkout, ...source, id, user: actorOf(chat.state), choosesShipping: true }),
  );

/** Without an option, the user gives up. */
export const chooseShipping = (chat: ChatModel, { id: paymentId }: Payment, option?: string) =>
  advancePayment(chat, (id) => chat.host.client('chooseShipping', { id, paymentId, option }));

export function closeInvoice(chat: ChatModel): void {
  const { payment, onClose } = chat.state.paying ?? {};
  chat.set({ paying: undefined });
  if (payment?.status === 'choosing') void chat.attempt(() => chooseShipping(chat, payment));
  onClose?.(payment?.status);
}
