import { z } from 'zod';
import { createClient, type Client } from '../../api/client.ts';
import { fail } from '../../core/errors.ts';
import { PageSize } from '../../core/history.ts';
import { printable } from '../../core/wording.ts';
import { findGateway } from './background.ts';
import { describeCall, printableJson } from './wording.ts';

const DEFAULT_LIMIT = 50;

/** A look at the running gateway, as a command and as an agent's tool. */
interface Reading<Fields extends z.ZodObject = z.ZodObject> {
  name: string;
  main?: string;
  fields: Fields;
  read(input: z.input<Fields>, client: Client): Promise<{ data: object; text: string }>;
}

const defineReading = <Fields extends z.ZodObject>(reading: Reading<Fields>): Reading => reading;

const shared = {
  bot: z.string().optional().describe('Only this bot’s.'),
  limit: PageSize.optional().describe(`So many of the newest. The default is ${DEFAULT_LIMIT}.`),
};

export const READINGS = [
  defineReading({
    name: 'logs',
    fields: z.strictObject(shared).describe('Gives the last lines that the bot has printed.'),
    async read({ bot, limit = DEFAULT_LIMIT }, client) {
      const names = bot === undefined ? (await client('listBots', {})).bots.map(({ name }) => name) : [bot];
      const output: string[] = [];
      for (const name of names) {
        const { lines } = await client('getBotOutput', { name });
        output.push(...lines.slice(-limit).map((line) => (names.length > 1 ? `[${name}] ${line}` : line)));
      }
      return { data: { output }, text: printable(output.join('\n')) || 'It has printed nothing.' };
    },
  }),
  defineReading({
    name: 'traffic',
    main: 'id',
    fields: z
      .strictObject({
        id: z.int().optional().describe('One call, with its request and response.'),
        method: z.string().optional().describe('Only the calls of this method.'),
        errors: z.boolean().optional().describe('Only refused and lost calls.'),
        ...shared,
      })
      .describe('Gives the last calls between the bot and its platforms, models and other hosts.'),
    async read({ id, limit = DEFAULT_LIMIT, ...filter }, client) {
      if (id !== undefined) {
        const call = await client('readCall', { id });
        const { request, response } = call;
        return { data: call, text: `${describeCall(call)}\n${printableJson({ request, response }, 2)}` };
      }
      const data = await client('listCalls', { ...filter, limit });
      return { data, text: data.calls.map(describeCall).join('\n') || 'There is no such call.' };
    },
  }),
];

/** Nothing is started for a look, since a new gateway would have nothing to show. */
export async function clientOfRunning(folder: string): Promise<Client> {
  return createClient(
    (await findGateway(folder)) ??
      fail('gateway_unavailable', 'No gateway is running in this folder.', 'Say something to the bot first.'),
  );
}
