import { fieldsOf } from '../../core/json.ts';
import { placeOf } from '../shared/media.ts';
import type { PlatformHost } from '../shared/wire-platform.ts';
import type { Business } from './business.ts';
import { invalidParameter, notSimulated } from './errors.ts';
import { offerFlow } from './flows/registry.ts';
import { frame, type Content } from './frame.ts';
import { resolveMedia } from './media.ts';
import { CONTENTS, parse, type Envelope, type Interactive } from './requests.ts';
import { templateContent } from './templates.ts';

const OTHER_INTERACTIVE =
  /^(product|product_list|catalog_message|carousel|address_message|voice_call|call_permission_request|order_details|order_status)$/;

/** What the chat shows for a request. `native.type` says how a press on one of its buttons comes back. */
export function readContent(
  host: PlatformHost,
  business: Business,
  envelope: Envelope,
  type: Exclude<Envelope['type'], 'reaction'>,
): Content {
  const given = envelope[type];
  switch (type) {
    case 'text':
      return { text: parse(CONTENTS.text, given, type).body };
    case 'location':
      return { text: '', ...placeOf(parse(CONTENTS.location, given, type)) };
    case 'contacts': {
      const names = parse(CONTENTS.contacts, given, type).map(({ name }) => name.formatted_name);
      return { text: '', media: { kind: 'contact', name: names.join(', ') } };
    }
    case 'interactive': {
      const kind = String(fieldsOf(given).type);
      if (OTHER_INTERACTIVE.test(kind)) notSimulated(`interactive messages of type ${kind}`);
      return interactiveContent(host, business, parse(CONTENTS.interactive, given, type));
    }
    case 'template':
      return templateContent(host, business, parse(CONTENTS.template, given, type));
    default: {
      const source = parse(CONTENTS[type], given, type);
      if (source.caption && (type === 'audio' || type === 'sticker'))
        invalidParameter(`Unexpected key "caption" on param "${type}"`);
      return { text: source.caption ?? '', media: resolveMedia(host, business, type, source) };
    }
  }
}

function interactiveContent(host: PlatformHost, business: Business, interactive: Interactive): Content {
  const { header, body, footer, type } = interactive;
  const [media] = (['image', 'video', 'document'] as const).flatMap((kind) =>
    header?.[kind] ? resolveMedia(host, business, kind, header[kind]) : [],
  );
  const framed = frame({ header: header?.text, body: body.text, footer: footer?.text, media });
  switch (type) {
    case 'cta_url': {
      const { display_text: text, url } = interactive.action.parameters;
      return { ...framed, buttons: [[{ text, url }]] };
    }
    case 'location_request_message':
      return { ...framed, buttons: [[{ text: 'Send location', asks: 'location' }]] };
    case 'flow': {
      const { parameters } = interactive.action;
      const flow = offerFlow(host, business, {
        id: parameters.flow_id,
        name: parameters.flow_name,
        token: parameters.flow_token,
        action: parameters.flow_action,
        ...parameters.flow_action_payload,
      });
      return { ...framed, buttons: [[{ text: parameters.flow_cta, asks: 'flow' }]], native: { type, flow } };
    }
    default: {
      const choices =
        type === 'button'
          ? interactive.action.buttons.map(({ reply }) => reply)
          : interactive.action.sections.flatMap(({ rows }) => rows);
      const buttons = choices.map(({ id, title }) => [{ text: title, data: id }]);
      return { ...framed, buttons, native: { type, choices } };
    }
  }
}
