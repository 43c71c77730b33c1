import { z } from 'zod';
import type { Button } from '../../../core/content.ts';
import type { Message } from '../../../core/message.ts';
import { orMalformed } from '../errors.ts';
import { proto } from './protobufs.ts';

// WhatsApp has had four kinds of message with buttons, and each has a reply of its own.

type Kind = 'buttons' | 'list' | 'template' | 'interactive';

/** A message with buttons, taken apart. `header` may hold a file or a location. */
export interface Menu {
  kind: Kind;
  lines: (string | null | undefined)[];
  header?: proto.IMessage | null;
  buttons: Button[];
  contextInfo?: proto.IContextInfo | null;
}

const FlowParameters = z.object({
  display_text: z.string().optional(),
  id: z.coerce.string().optional(),
  url: z.string().optional(),
  copy_code: z.coerce.string().optional(),
  sections: z
    .array(z.object({ rows: z.array(z.object({ title: z.string(), id: z.coerce.string() })).default([]) }))
    .default([]),
});

function flowButtons(name?: string | null, json?: string | null): Button[] {
  const given = orMalformed(`The ${name} button`, () => FlowParameters.parse(JSON.parse(json || '{}')));
  const text = given.display_text ?? name ?? '';
  if (name === 'single_select')
    return given.sections.flatMap(({ rows }) => rows.map(({ title, id }) => ({ text: title, data: id })));
  if (name === 'quick_reply') return [{ text, data: given.id ?? '' }];
  return [{ text, url: given.url, copyText: given.copy_code }];
}

function interactiveMenu(message: proto.Message.IInteractiveMessage): Menu {
  const { header, body, footer, nativeFlowMessage, carouselMessage, contextInfo } = message;
  const cards = (carouselMessage?.cards ?? []).map(interactiveMenu);
  const own = (nativeFlowMessage?.buttons ?? []).flatMap(({ name, buttonParamsJson }) =>
    flowButtons(name, buttonParamsJson),
  );
  return {
    kind: 'interactive',
    lines: [header?.title, body?.text, ...cards.flatMap(({ lines }) => lines), footer?.text],
    header: header as proto.IMessage,
    buttons: [...own, ...cards.flatMap(({ buttons }) => buttons)],
    contextInfo,
  };
}

export function menuOf(message: proto.IMessage): Menu | undefined {
  const { buttonsMessage, listMessage, templateMessage } = message;
  const interactive = message.interactiveMessage ?? templateMessage?.interactiveMessageTemplate;
  if (interactive) return interactiveMenu(interactive);
  if (buttonsMessage) {
    const { text, contentText, footerText, contextInfo } = buttonsMessage;
    const buttons = (buttonsMessage.buttons ?? []).flatMap(
      ({ buttonId, buttonText, nativeFlowInfo: flow }) =>
        flow
          ? flowButtons(flow.name, flow.paramsJson)
          : { text: buttonText?.displayText ?? '', data: buttonId ?? '' },
    );
    return {
      kind: 'buttons',
      lines: [text, contentText, footerText],
      header: buttonsMessage,
      buttons,
      contextInfo,
    };
  }
  if (listMessage) {
    const { title, description, footerText, sections, contextInfo } = listMessage;
    const rows = (sections ?? []).flatMap((section) => section.rows ?? []);
    const buttons = rows.map((row) => ({ text: row.title ?? '', data: row.rowId ?? '' }));
    return { kind: 'list', lines: [title, description, footerText], buttons, contextInfo };
  }
  const template = templateMessage?.hydratedTemplate ?? templateMessage?.hydratedFourRowTemplate;
  if (!template) return undefined;
  return {
    kind: 'template',
    lines: [template.hydratedTitleText, template.hydratedContentText, template.hydratedFooterText],
    header: template,
    buttons: (template.hydratedButtons ?? []).map(({ quickReplyButton: reply, urlButton, callButton }) => ({
      text: (reply ?? urlButton ?? callButton)?.displayText ?? '',
      data: reply ? (reply.id ?? '') : undefined,
      url: urlButton?.url ?? undefined,
    })),
    contextInfo: templateMessage?.contextInfo,
  };
}

/** What a phone sends when a button of the bot's message is pressed. */
export function wirePress(
  menu: Message | undefined,
  id: string,
  text: string,
  contextInfo?: proto.IContextInfo,
): proto.IMessage {
  const { ButtonsResponseMessage, ListResponseMessage } = proto.Message;
  switch (menu?.native?.menu as Kind | undefined) {
    case 'list': {
      const listType = ListResponseMessage.ListType.SINGLE_SELECT;
      return {
        listResponseMessage: { title: text, listType, singleSelectReply: { selectedRowId: id }, contextInfo },
      };
    }
    case 'template': {
      const selectedIndex = menu?.buttons?.flat().findIndex(({ data }) => data === id);
      return {
        templateButtonReplyMessage: { selectedId: id, selectedDisplayText: text, selectedIndex, contextInfo },
      };
    }
    case 'interactive': {
      const nativeFlowResponseMessage = {
        name: 'menu_options',
        paramsJson: JSON.stringify({ id }),
        version: 3,
      };
      return { interactiveResponseMessage: { body: { text }, nativeFlowResponseMessage, contextInfo } };
    }
    default: {
      const type = ButtonsResponseMessage.Type.DISPLAY_TEXT;
      return {
        buttonsResponseMessage: { selectedButtonId: id, selectedDisplayText: text, type, contextInfo },
      };
    }
  }
}
