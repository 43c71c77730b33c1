import type { TargetedSubmitEvent } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import type { Message } from '../../gateway/core/message.ts';
import {
  describeFailure,
  formatAmount,
  isOver,
  STARS,
  sumOf,
  unitOf,
  USUAL_ORDER,
} from '../../gateway/core/paying.ts';
import type { Invoice, PaidMedia, Payment, Subscription } from '../../gateway/core/payment.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf, nameOf, type Paying } from '../chat-state.ts';
import { MOMENT } from '../dates.ts';
import { chooseShipping, closeInvoice, openInvoice, pay } from '../paying.ts';
import { Attachment } from './attachment.tsx';
import { ProblemBanner } from './banners.tsx';
import { closeDialog, Dialog } from './dialog.tsx';
import { Icon } from './icon.tsx';

const ORDER_LABELS = { name: 'Name', phone: 'Phone', email: 'Email' };
const ADDRESS_LABELS = {
  street: 'Street',
  street2: 'Street 2',
  city: 'City',
  state: 'State',
  postCode: 'Postcode',
  country: 'Country',
};

export function InvoiceCard({
  invoice: { title, description, prices, currency, isPaid },
}: {
  invoice: Invoice;
}) {
  return (
    <div class="card">
      <span class="badge">
        <Icon name="payment" />
      </span>
      <div>
        <p dir="auto">{title}</p>
        <span dir="auto">{description}</span>
        <small>
          {isPaid ? 'Paid' : 'Invoice'} · {formatAmount(sumOf(prices), currency)}
        </small>
      </div>
    </div>
  );
}

export function PaidMediaCard(props: { chat: ChatModel; message: Message; paidMedia: PaidMedia }) {
  const { chat, message, paidMedia } = props;
  if (paidMedia.buyers.includes(actorOf(chat.state) ?? ''))
    return (
      <>
        {paidMedia.items.map(({ media }, index) => (
          <Attachment key={index} chat={chat} media={media} />
        ))}
      </>
    );
  return (
    <button
      class="unlock"
      disabled={message.isDeleted}
      onClick={() => void openInvoice(chat, { messageId: message.id })}
    >
      Unlock for {formatAmount(paidMedia.stars, STARS)}
    </button>
  );
}

/** It stays open until the bot has accepted, so that a refusal can be read and the form sent again. */
export function PaymentDialog({ chat, paying }: { chat: ChatModel; paying: Paying }) {
  const { invoice, payment } = paying;
  const { title, description, prices, currency, periodMs, isFlexible } = invoice;
  const [problem, setProblem] = useState<Problem>();
  const [isSending, setSending] = useState(false);
  const isUnderWay = payment !== undefined && !isOver(payment);
  const isChoosing = payment?.status === 'choosing';
  const isBusy = isSending || (isUnderWay && !isChoosing);
  useEffect(() => {
    // An effect may run within a render, where a change to the chat would start another.
    if (payment?.status === 'paid') queueMicrotask(() => closeInvoice(chat));
  }, [payment?.status]);

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (isBusy) return;
    const form = new FormData(event.currentTarget);
    setProblem(undefined);
    setSending(true);
    await (
      isChoosing
        ? chooseShipping(chat, payment, String(form.get('shipping')))
        : pay(chat, paying, checkoutIn(form, invoice))
    ).catch((error: unknown) => setProblem(problemOf(error)));
    setSending(false);
  }

  return (
    <Dialog label={title} onClose={() => closeInvoice(chat)}>
      <form class="payment" onSubmit={submit}>
        <h2 dir="auto">{title}</h2>
        <p dir="auto">{description}</p>
        <dl>
          {[
            ...prices,
            {
              label: periodMs ? 'Every 30 days' : isFlexible || invoice.maxTip ? 'Subtotal' : 'Total',
              amount: sumOf(prices),
            },
          ].map(({ label, amount }, index) => (
            <div key={index}>
              <dt dir="auto">{label}</dt>
              <dd>{formatAmount(amount, currency)}</dd>
            </div>
          ))}
        </dl>
        <OrderFields
          invoice={invoice}
          name={nameOf(chat.state, actorOf(chat.state) ?? '')}
          isLocked={isUnderWay}
        />
        {isChoosing && <ShippingOptions payment={payment} />}
        <p class="hint" role="status">
          {isBusy ? `Waiting for ${chat.target.bot} to answer…` : 'This is simulated. No money moves.'}
        </p>
        {problem && <ProblemBanner problem={problem} />}
        {payment?.reason && !problem && (
          <ProblemBanner problem={{ message: describeFailure(payment), fix: '' }} />
        )}
        <div class="actions">
          <button type="button" class="secondary" onClick={closeDialog}>
            Cancel
          </button>
          <button aria-busy={isBusy}>
            {isFlexible && !isChoosing && payment?.status !== 'checkout' ? 'Choose shipping' : 'Pay'}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

function OrderFields({ invoice, name, isLocked }: { invoice: Invoice; name: string; isLocked: boolean }) {
  const { asks, maxTip, currency } = invoice;
  const usual: Record<string, string> = {
    name,
    phone: USUAL_ORDER.phone,
    email: USUAL_ORDER.email,
    ...USUAL_ORDER.address,
  };
  const labels = asks.flatMap((part): [string, string][] =>
    part === 'address' ? Object.entries(ADDRESS_LABELS) : [[part, ORDER_LABELS[part]]],
  );
  const unit = unitOf(currency);
  return (
    <>
      {labels.map(([field, label]) => (
        <label key={field}>
          {label} <input name={field} defaultValue={usual[field]} readOnly={isLocked} />
        </label>
      ))}
      {maxTip && (
        <label>
          Tip{' '}
          <input name="tip" type="number" min={0} max={maxTip / unit} step={1 / unit} readOnly={isLocked} />
        </label>
      )}
    </>
  );
}

function checkoutIn(form: FormData, { asks, currency }: Invoice) {
  const read = (fields: string[]) =>
    Object.fromEntries(
      fields.filter((field) => form.has(field)).map((field) => [field, String(form.get(field))]),
    );
  return {
    ...read(Object.keys(ORDER_LABELS)),
    address: asks.includes('address') ? read(Object.keys(ADDRESS_LABELS)) : undefined,
    tip: Math.round(Number(form.get('tip')) * unitOf(currency)) || undefined,
  };
}

function ShippingOptions({ payment: { shippingOptions = [], invoice } }: { payment: Payment }) {
  return (
    <fieldset>
      <legend>Shipping</legend>
      {shippingOptions.map(({ id, title, prices }, index) => (
        <label key={index}>
          <input type="radio" name="shipping" value={id} defaultChecked={index === 0} /> <bdi>{title}</bdi>
          {formatAmount(sumOf(prices), invoice.currency)}
        </label>
      ))}
    </fieldset>
  );
}

const SUBSCRIPTION_STATES: Record<Subscription['state'], string> = {
  active: 'It renews on',
  canceled: 'It is canceled, and ends on',
  failing: 'Its charge will fail on',
  ended: 'It ended on',
};

/** On a subscription's receipt: what the user can do about its renewal. */
export function SubscriptionButton({ chat, message }: { chat: ChatModel; message: Message }) {
  const [payment, setPayment] = useState<Payment>();
  const { threadId: id, receipt } = message;
  const { client } = chat.host;
  const open = () =>
    chat.attempt(async () =>
      setPayment(
        (await client('listPayments', { id })).payments.find((each) => each.id === receipt?.paymentId),
      ),
    );
  function onClose(answer: string) {
    const change = (['cancel', 'resume', 'fail'] as const).find((each) => each === answer);
    if (change)
      void chat.inThread(() => client('changeSubscription', { id, change, paymentId: payment?.id }));
    setPayment(undefined);
  }
  const { state = 'ended', isCanceledByBot, expiresAt } = payment?.subscription ?? {};
  const shown = isCanceledByBot && state !== 'ended' ? 'canceled' : state;
  const choice = (change: string, label: string) => (
    <button class="secondary" value={change} onClick={closeDialog}>
      {label}
    </button>
  );
  return (
    <div class="subscription">
      <button class="secondary" onClick={() => void open()}>
        Subscription
      </button>
      {payment && (
        <Dialog label="Subscription" onClose={onClose}>
          <h2 dir="auto">{payment.invoice.title}</h2>
          <p>
            {SUBSCRIPTION_STATES[shown]} {MOMENT.format(expiresAt)}.{' '}
            {isCanceledByBot && 'The bot canceled it.'}
          </p>
          <div class="actions">
            {choice('', 'Close')}
            {shown === 'active' && choice('fail', 'Fail the next charge')}
            {shown === 'active' && choice('cancel', 'Cancel renewal')}
            {!isCanceledByBot && (state === 'canceled' || state === 'failing') && choice('resume', 'Resume')}
          </div>
        </Dialog>
      )}
    </div>
  );
}
