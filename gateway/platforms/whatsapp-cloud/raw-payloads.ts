import { z } from 'zod';
import type { Native } from '../../core/content.ts';
import { refuse } from '../../core/errors.ts';
import type { RawChat } from '../shared/wire-platform.ts';

// A raw payload is a whole body, one of its changes, a change's value, or one of a value's messages.

const Sender = z.object({ from: z.coerce.string().regex(/^\d+$/) });
const Value = z.object({ messages: z.array(z.unknown()) });
const Change = z.object({ value: z.unknown() });
const Body = z.object({ entry: z.array(z.object({ changes: z.array(z.unknown()) })) });

const FORMS = {
  entry: 'body',
  field: 'change',
  messages: 'value',
  statuses: 'value',
  errors: 'value',
} as const;

/** Only a message has a `type`, and it can also have `errors`. */
export const formOf = (payload: Native) =>
  'type' in payload ? 'message' : Object.entries(FORMS).find(([name]) => name in payload)?.[1];

export function readRaw(payload: Native): RawChat | undefined {
  if (!formOf(payload)) {
    refuse(
      'That is not a webhook of the Cloud API.',
      'Give a body with "entry", a change with "field", a value with "messages" or "statuses", or a message with "type".',
    );
  }
  const change = Body.safeParse(payload).data?.entry[0]?.changes[0] ?? payload;
  const value = Change.safeParse(change).data?.value ?? change;
  const sender = Sender.safeParse(Value.safeParse(value).data?.messages[0] ?? value).data;
  return sender && { account: sender.from };
}
