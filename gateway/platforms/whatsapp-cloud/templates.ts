import type { Button } from '../../core/content.ts';
import { placeOf } from '../shared/media.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import type { Business } from './business.ts';
import { invalidParameter, notSimulated, refuseWith } from './errors.ts';
import { offerFlow, type FlowOffer } from './flows/registry.ts';
import { frame, type Content } from './frame.ts';
import { resolveMedia } from './media.ts';
import type { Template } from './requests.ts';
import type { RegisteredTemplate } from './settings.ts';

type Parameter = Template['components'][number]['parameters'][number];
type Component = RegisteredTemplate['components'][number];
type RegisteredButton = NonNullable<Component['buttons']>[number];

const PLACEHOLDER = /\{\{(\w+)\}\}/g;
const MAX_LENGTHS = { header: 60, body: 1024 };
const DRAWN = ['HEADER', 'BODY', 'FOOTER', 'BUTTONS'];

/** By a button's type: Meta's name for it, the `sub_type` that fills it, and whether that must be sent. */
const BUTTON_TYPES: Record<string, { title: string; subType?: string; isFilled?: boolean }> = {
  QUICK_REPLY: { title: 'QuickReply', subType: 'quick_reply' },
  URL: { title: 'Url', subType: 'url' },
  // Meta makes a link of a one-time password's button.
  OTP: { title: 'Url', subType: 'url', isFilled: true },
  COPY_CODE: { title: 'CopyCode', subType: 'copy_code', isFilled: true },
  FLOW: { title: 'Flow', subType: 'flow' },
  PHONE_NUMBER: { title: 'PhoneNumber' },
};

/** Checks a template that is being sent, and fills it in. */
export function templateContent(host: PlatformHost, business: Business, sent: Template): Content {
  const parameters = sent.components.flatMap((component) => component.parameters);
  parameters.forEach(checkParameter);
  const registered = host.workspace.findBot(business.inbox.bot)?.templates;
  if (registered) return draw(host, business, findApproved(registered, sent), sent);
  return {
    text: `[template: ${sent.name}] ${parameters.flatMap((each) => textOf(each) ?? []).join(', ')}`.trim(),
    buttons: parameters.flatMap(({ payload }) => (payload ? [[{ text: payload, data: payload }]] : [])),
    native: { type: 'template', category: 'marketing' },
    caveat: 'Only its name and values are shown. List it in "templates" to have it checked and drawn.',
  };
}

const textOf = ({ text, currency, date_time: date }: Parameter) => text ?? (currency ?? date)?.fallback_value;

function checkParameter({ type, text }: Parameter): void {
  if (type !== 'text') return;
  if (!text) refuseWith(131008, 'Parameter of type text is missing text value');
  if (/[\r\n\t]| {5}/.test(text))
    refuseWith(132018, 'Param text cannot have new-line/tab characters or more than 4 consecutive spaces');
}

function findApproved(registered: RegisteredTemplate[], { name, language: { code } }: Template) {
  const template = registered.find((other) => other.name === name && other.language === code);
  if (template?.status === 'APPROVED') return template;
  if (template?.status === 'PAUSED') refuseWith(132015, `template name (${name}) is paused in ${code}`);
  if (template?.status === 'DISABLED') refuseWith(132016, `template name (${name}) is disabled in ${code}`);
  return refuseWith(132001, `template name (${name}) does not exist in ${code}`);
}

function draw(host: PlatformHost, business: Business, template: RegisteredTemplate, sent: Template): Content {
  const { components, category } = template;
  const other = components.find(({ type }) => !DRAWN.includes(type));
  if (other) notSimulated(`templates with a component of type ${other.type}`);
  const [header, body, footer, keys] = DRAWN.map((type) => components.find((each) => each.type === type));
  const given = (type: string) =>
    sent.components.flatMap((each) => (each.type === type ? each.parameters : []));

  const format = header?.format ?? 'TEXT';
  const attached = format === 'TEXT' ? undefined : attachment(host, business, format, given('header'));
  const parts = {
    header: attached ? undefined : fill('header', header?.text ?? '', given('header')),
    body: fill('body', body?.text ?? passwordText(body), given('body')),
    footer:
      footer?.code_expiration_minutes === undefined
        ? footer?.text
        : `This code expires in ${footer.code_expiration_minutes} minutes.`,
  };
  // A body that stands alone may be far longer.
  for (const part of components.length > 1 ? (['header', 'body'] as const) : []) {
    const { length } = [...(parts[part] ?? '')];
    if (length > MAX_LENGTHS[part])
      refuseWith(
        132005,
        `${part}: it has ${length} characters once filled in, and may have ${MAX_LENGTHS[part]}`,
      );
  }

  const { buttons, flow } = drawButtons(host, business, keys?.buttons ?? [], sent);
  return {
    ...frame({ ...parts, media: attached?.media }),
    ...attached,
    buttons,
    native: { type: 'template', category: category.toLowerCase(), flow },
  };
}

/** Meta words an authentication template itself. This is its English. */
const passwordText = (body: Component | undefined) =>
  `*{{1}}* is your verification code.${body?.add_security_recommendation ? ' For your security, do not share this code.' : ''}`;

function fill(part: string, wording: string, parameters: Parameter[]): string {
  const names = [...new Set(Array.from(wording.matchAll(PLACEHOLDER), ([, name = '']) => name))];
  if (parameters.length !== names.length) {
    const counts = `(${parameters.length}) does not match the expected number of params (${names.length})`;
    refuseWith(132000, `${part}: number of localizable_params ${counts}`);
  }
  const isNamed = names.some((name) => /\D/.test(name));
  if (isNamed && parameters.some(({ parameter_name: name }) => !name))
    invalidParameter('Parameter name is missing or empty');
  return wording.replace(PLACEHOLDER, (_, name: string) => {
    const parameter =
      (isNamed ? parameters.find((each) => each.parameter_name === name) : parameters[Number(name) - 1]) ??
      refuseWith(132000, `${part}: there is no parameter for {{${name}}}`);
    return textOf(parameter) ?? mismatch(part, 'TEXT', parameter);
  });
}

const mismatch = (part: string, expected: string, received: Parameter | undefined) =>
  refuseWith(
    132012,
    `${part}: Format mismatch, expected ${expected}, received ${received?.type.toUpperCase() ?? 'UNKNOWN'}`,
  );

function attachment(host: PlatformHost, business: Business, format: string, [given]: Parameter[]) {
  if (format === 'LOCATION') return placeOf(given?.location ?? mismatch('header', format, given));
  const type =
    (['image', 'video', 'document'] as const).find((each) => each === format.toLowerCase()) ??
    notSimulated(`templates with a header of format ${format}`);
  return { media: resolveMedia(host, business, type, given?.[type] ?? mismatch('header', format, given)) };
}

function drawButtons(host: PlatformHost, business: Business, listed: RegisteredButton[], sent: Template) {
  const given = sent.components.filter(({ type }) => type === 'button');
  for (const { index } of given) {
    if (index === undefined) invalidParameter('The parameter index of a button component is required.');
    if (!listed[Number(index)]) refuseWith(132018, `buttons: Template has no button at index ${index}`);
  }
  let flow: FlowOffer | undefined;
  const buttons = listed.map((button, index): Button[] => {
    const component = given.find((each) => Number(each.index) === index);
    const parameter = buttonParameter(button, index, component);
    const { type, text = 'Copy code', url = '' } = button;
    switch (type) {
      case 'QUICK_REPLY':
        return [{ text, data: parameter?.payload ?? text }];
      case 'URL':
        return [{ text, url: url.replace(PLACEHOLDER, () => parameter?.text ?? '') }];
      case 'PHONE_NUMBER':
        return [{ text, copyText: button.phone_number }];
      case 'FLOW':
        flow = offerFlow(host, business, {
          id: button.flow_id,
          name: button.flow_name,
          action: button.flow_action,
          screen: button.navigate_screen,
          token: parameter?.action?.flow_token,
          data: parameter?.action?.flow_action_data,
        });
        return [{ text, asks: 'flow' }];
      default:
        return [{ text, copyText: parameter?.coupon_code ?? parameter?.text }];
    }
  });
  return { buttons, flow };
}

function buttonParameter(
  { type, url = '' }: RegisteredButton,
  index: number,
  component: Template['components'][number] | undefined,
): Parameter | undefined {
  const {
    title,
    subType,
    isFilled = url.search(PLACEHOLDER) >= 0,
  } = BUTTON_TYPES[type] ?? notSimulated(`templates with a button of type ${type}`);
  const [parameter] = component?.parameters ?? [];
  const subject = `buttons: Button at index ${index}`;
  if (component && component.sub_type !== subType) refuseWith(132018, `${subject} must be of type ${title}`);
  if (isFilled && !parameter) refuseWith(131008, `${subject} of type ${title} requires a parameter`);
  if (type === 'URL' && !isFilled && parameter)
    refuseWith(132018, `${subject} of type ${title} does not require parameters`);
  return parameter;
}
