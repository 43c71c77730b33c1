import { readMultipart } from '../bodies.ts';
import { Params, parseJson } from '../params.ts';
import type { Answer } from '../../shared/webhooks/post.ts';

const IGNORED_METHOD = /^(get.*|setwebhook|deletewebhook|close|logout|)$/is;

/** The call that a bot made in its answer to an update. A body that cannot be read holds none. */
export function callIn(answer: Answer): { method: string; params: Params } | undefined {
  try {
    const params = new Params(fieldsOf(answer));
    const method = params.text('method');
    return IGNORED_METHOD.test(method) ? undefined : { method, params };
  } catch {
    return undefined;
  }
}

function fieldsOf({ contentType, body }: Answer): unknown {
  if (/multipart\/form-data/i.test(contentType)) return readMultipart(contentType, body);
  if (/application\/json/i.test(contentType)) return parseJson(body.toString());
  if (!/application\/x-www-form-urlencoded/i.test(contentType)) return undefined;
  // The first of a repeated name counts.
  return Object.fromEntries([...new URLSearchParams(body.toString())].toReversed());
}
