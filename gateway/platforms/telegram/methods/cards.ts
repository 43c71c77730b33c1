import { throwDice } from '../../../core/dice.ts';
import type { Family, Content } from '../call.ts';
import { badContent } from '../errors.ts';
import type { Params } from '../params.ts';
import { readContact, readLocation, readVenue } from '../places.ts';
import { send } from '../sending.ts';

// Messages that hold neither plain text nor a file.

export const cards = {
  sendLocation: (call) => send(call, () => readLocation(call.params, call.core.clock.now())),
  sendVenue: (call) => send(call, () => readVenue(call.params)),
  sendContact: (call) => send(call, () => readContact(call.params)),
  sendDice: (call) => send(call, () => readDice(call.params)),
} satisfies Family;

const readDice = (params: Params): Content =>
  throwDice(params.text('emoji') || undefined) ?? badContent('EMOTICON_INVALID');
