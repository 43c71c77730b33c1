import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, refuse } from '../../../core/errors.ts';
import type { PlatformHost } from '../../shared/wire-platform.ts';
import type { Business } from '../business.ts';
import { refuseWith } from '../errors.ts';
import type { RegisteredFlow } from '../settings.ts';

export const Fields = z.record(z.string(), z.unknown());
export type Fields = z.infer<typeof Fields>;

const FlowJson = z.object({
  version: z.string(),
  routing_model: z.record(z.string(), z.array(z.string())).optional(),
  screens: z
    .array(
      z.object({
        id: z.string(),
        title: z.string().optional(),
        layout: z.object({ children: z.array(Fields) }),
      }),
    )
    .min(1),
});
export type FlowJson = z.infer<typeof FlowJson>;

/** How a message opens its flow. It is stored in the message's `native.flow`. */
export const FlowOffer = z.object({
  id: z.string().optional(),
  name: z.string().optional(),
  token: z.string().default('unused'),
  action: z.string().toLowerCase().default('navigate'),
  screen: z.string().optional(),
  data: Fields.optional(),
});
export type FlowOffer = z.infer<typeof FlowOffer>;

export const findFlow = ({ workspace }: PlatformHost, bot: string, { id, name }: FlowOffer) =>
  workspace.findBot(bot)?.flows?.find((flow) => (id === undefined ? flow.name === name : flow.id === id));

/** It is read at each use, so that an edit counts at once. */
export function readFlowJson({ workspace }: PlatformHost, { json }: RegisteredFlow): FlowJson {
  try {
    return FlowJson.parse(JSON.parse(readFileSync(resolve(workspace.folder, json), 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    return refuse(`${json} is not a Flow JSON: ${cause}`, 'Correct the file, or its path in "flows".');
  }
}

/** The screens that no route leads to. Without a routing model, that is the first. */
export function entryScreensOf({ screens, routing_model: routes }: FlowJson): string[] {
  const targets = Object.values(routes ?? {}).flat();
  const ids = screens.map(({ id }) => id);
  return routes ? ids.filter((id) => !targets.includes(id)) : ids.slice(0, 1);
}

/** Checks a flow that is being sent. */
export function offerFlow(host: PlatformHost, { inbox }: Business, given: z.input<typeof FlowOffer>) {
  const offer = FlowOffer.parse(given);
  if (!host.workspace.findBot(inbox.bot)?.flows) return offer;
  const flow =
    findFlow(host, inbox.bot, offer) ??
    refuseWith(131009, `There is no flow "${offer.id ?? offer.name}" in "flows" in threadlab.json.`);
  const entries = entryScreensOf(readFlowJson(host, flow));
  if (offer.screen === 'FIRST_ENTRY_SCREEN') return { ...offer, screen: undefined };
  if (offer.screen === undefined || entries.includes(offer.screen)) return offer;
  return refuseWith(
    131009,
    `Specified screen ${offer.screen} is not allowed as first screen of this flow. Allowed screen name is: ${entries.join(', ') || '<none>'}.`,
  );
}
