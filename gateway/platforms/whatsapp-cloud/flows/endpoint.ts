import { createCipheriv, createDecipheriv, createPublicKey, publicEncrypt, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, refuse } from '../../../core/errors.ts';
import type { Thread } from '../../../core/model.ts';
import type { PlatformHost } from '../../shared/wire-platform.ts';
import type { RegisteredFlow } from '../settings.ts';
import type { Webhook } from '../webhook.ts';
import { Fields } from './registry.ts';
import { stop } from './screen.ts';

const ANSWER_WITHIN_MS = 10_000;
const TAG_BYTES = 16;

const STATUSES: Record<number, string> = {
  421: 'it could not decrypt the request',
  427: 'the flow token is no longer valid',
  432: 'it refused the signature',
};

const Reply = z.object({ screen: z.string(), data: Fields.default({}) });
export type Endpoint = (request: object) => Promise<z.infer<typeof Reply>>;

/** Calls a flow's data endpoint as Meta does: under a new AES key, which is encrypted for the business. */
export function endpointOf(
  host: PlatformHost,
  webhook: Webhook | undefined,
  { id: threadId, bot, platform }: Thread,
  { endpoint, publicKey = '' }: RegisteredFlow,
): Endpoint {
  return async (request) => {
    if (!endpoint)
      refuse('The flow asks the bot for data.', 'Give it an "endpoint" and a "publicKey" in "flows".');
    const [key, iv] = [randomBytes(16), randomBytes(16)];
    const cipher = createCipheriv('aes-128-gcm', key, iv);
    const data = Buffer.concat([cipher.update(JSON.stringify(request)), cipher.final(), cipher.getAuthTag()]);
    const body = {
      encrypted_flow_data: data.toString('base64'),
      encrypted_aes_key: encryptKey(host, publicKey, key),
      initial_vector: iv.toString('base64'),
    };
    // The log has the plain text. A user waits for this call, so no fault holds it.
    const opening = { bot, platform, threadId, request, method: 'flow', isExempt: true };
    const call = host.network.open({ ...opening, direction: 'to-bot' });
    const withinMs = host.isDebugging(bot) ? Infinity : ANSWER_WITHIN_MS;
    const answer = (await webhook?.postTo(endpoint, body, withinMs)) ?? { error: 'The bot is down' };
    const response = 'error' in answer ? undefined : decrypt(answer.body, key, iv);
    const reply = Reply.safeParse(response).data;
    const { status } = answer;
    if (reply) {
      call.end({ status, response });
      return reply;
    }
    const reason =
      'error' in answer
        ? (STATUSES[status ?? 0] ?? answer.error)
        : `its answer ${response ? 'names no screen' : 'is not JSON, encrypted with the flipped vector and in base64'}`;
    call.end({ status, response, reason });
    return stop(`The flow’s endpoint ${endpoint} failed: ${reason}.`);
  };
}

function encryptKey({ workspace }: PlatformHost, path: string, key: Buffer): string {
  try {
    const publicKey = createPublicKey(readFileSync(resolve(workspace.folder, path)));
    return publicEncrypt({ key: publicKey, oaepHash: 'sha256' }, key).toString('base64');
  } catch (error) {
    const fix = 'Set "publicKey" to the path of the bot’s public key, in PEM.';
    return refuse(`${path} is not an RSA key: ${messageOf(error)}`, fix);
  }
}

function decrypt(body: Buffer, key: Buffer, iv: Buffer): unknown {
  const bytes = Buffer.from(body.toString(), 'base64');
  const flipped = iv.map((byte) => ~byte);
  try {
    const decipher = createDecipheriv('aes-128-gcm', key, flipped, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return JSON.parse(
      Buffer.concat([decipher.update(bytes.subarray(0, -TAG_BYTES)), decipher.final()]).toString(),
    );
  } catch {
    return undefined;
  }
}
