import type { Native } from '../../../core/content.ts';
import { messageOf } from '../../../core/errors.ts';
import { proto } from '../wire/protobufs.ts';

/** A message may stand alone under `message`, as in an upsert. */
const unwrapped = (payload: Native) =>
  (Object.keys(payload).join() === 'message' ? payload.message : payload) as Native;

/** A message from the protobuf's JSON form. */
export const rawContent = (payload: Native) => proto.Message.fromObject(unwrapped(payload));

/** Why a payload would not reach the bot as it is given, if it would not. */
export function mistakeInRaw(payload: Native): string | undefined {
  try {
    const carried = proto.Message.decode(proto.Message.encode(rawContent(payload)).finish());
    const lost = lostField(unwrapped(payload), carried.toJSON());
    return lost && `A WhatsApp message cannot carry ${lost.join('.')} as given.`;
  } catch (error) {
    return `That is not a WhatsApp message: ${messageOf(error)}.`;
  }
}

/** The protobuf drops an unknown field without a word. */
function lostField(given: unknown, kept: unknown): string[] | undefined {
  if (typeof given !== 'object' || given === null || typeof kept !== 'object') return undefined;
  for (const [name, value] of Object.entries(given)) {
    if (value === null || (Array.isArray(value) && value.length === 0)) continue;
    const lost = name in kept! ? lostField(value, (kept as Native)[name]) : [];
    if (lost) return [name, ...lost];
  }
  return undefined;
}
