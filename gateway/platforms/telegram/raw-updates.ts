import { z } from 'zod';
import type { Native } from '../../core/content.ts';
import { refuse } from '../../core/errors.ts';
import { isMapping } from '../../core/json.ts';
import type { RawChat } from '../shared/wire-platform.ts';

const Chat = z.object({
  id: z.int(),
  type: z.enum(['private', 'group', 'supergroup', 'channel']).optional().catch(undefined),
  title: z.string().min(1).optional().catch(undefined),
});

/** An update has one field besides its id. */
export const rawTypeOf = (payload: Native) => Object.keys(payload).find((name) => name !== 'update_id') ?? '';

export function readRaw(payload: Native): RawChat | undefined {
  const content = payload[rawTypeOf(payload)];
  if (!isMapping(content))
    refuse('That is not a Telegram update.', 'Put it under its type, as in {message: {text: hi}}.');
  const chat = Chat.safeParse((isMapping(content.message) ? content.message : content).chat).data;
  if (!chat) return undefined;
  const { id, type: kind = id < 0 ? 'supergroup' : 'private', title = String(id) } = chat;
  return { account: String(id), ...(kind !== 'private' && { group: { kind, title } }) };
}
