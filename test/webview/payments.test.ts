import assert from 'node:assert/strict';
import { InputFile } from 'grammy';
import { decodedWidth, makePicture, openScene, screenshots } from './scene.ts';

const price = (amount) => [{ label: 'Price', amount }];

describe('paying in the chat', () => {
  it('pays an invoice with shipping and a tip, a subscription by its link, and for media', async () => {
    const paid = [];
    const { api, account, page, chat } = await openScene((bot) => {
      bot.on('shipping_query', (ctx) =>
        ctx.shippingQuery.shipping_address.city === 'Oslo'
          ? ctx.answerShippingQuery(true, {
              shipping_options: ['Post', 'Courier'].map((id, index) => ({
                id,
                title: id,
                prices: price(500 * (index + 1)),
              })),
            })
          : ctx.answerShippingQuery(false, { error_message: 'Only <b>Oslo</b>' }),
      );
      bot.on('pre_checkout_query', (ctx) => ctx.answerPreCheckoutQuery(true));
      bot.on(':successful_payment', (ctx) => ctx.reply(`Thanks ${paid.push(ctx.msg.successful_payment)}`));
      bot.use(
        ({ update }) =>
          update.subscription && bot.api.sendMessage(account, `Now ${update.subscription.state}`),
      );
    });
    const dialog = page.getByRole('dialog');
    const more = { provider_token: 'x', need_email: true, is_flexible: true, max_tip_amount: 300 };
    await api.sendInvoice(account, 'Kettle', 'It whistles', 'kettle', 'USD', price(2000), more);
    await chat.button('Pay $20.00').click();
    await chat.button('Choose shipping').click();
    await dialog.getByText('The bot refused the payment: Only <b>Oslo</b>').waitFor();
    await dialog.getByLabel('City').fill('Oslo');
    await dialog.getByLabel('Tip').fill('1.5');
    await chat.button('Choose shipping').click();
    await dialog.getByLabel('Courier').check();
    await screenshots(page, 'payment');
    await chat.button('Pay').click();
    await chat.sees('Thanks 1');
    await chat.sees('Ada paid $31.50 for Kettle');
    assert.deepEqual(
      [paid[0].shipping_option_id, paid[0].order_info.email],
      ['Courier', 'buyer@example.com'],
    );
    assert.ok(await chat.button('Pay $20.00').isDisabled());

    const monthly = { subscription_period: 2_592_000 };
    const link = await api.createInvoiceLink('Club', 'A month', 'club', '', 'XTR', price(50), monthly);
    await api.sendMessage(account, `<a href="${link}">Join</a>`, { parse_mode: 'HTML' });
    await chat.button('Join').click();
    await chat.button('Pay').click();
    await chat.button('Subscription').click();
    await chat.button('Cancel renewal').click();
    await chat.sees('Now canceled');

    await api.sendPaidMedia(account, 7, [{ type: 'photo', media: new InputFile(makePicture(), 'a.png') }]);
    await chat.button('Unlock for ⭐7').click();
    await screenshots(page, 'stars');
    await chat.button('Pay').click();
    assert.equal(await decodedWidth(page.getByRole('img', { name: 'Photo' })), 240);
    await screenshots(page, 'paid');
  });
});
