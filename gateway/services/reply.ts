import type { OutgoingHttpHeaders } from 'node:http';

/** An HTTP response. A stream has a piece for each of its events. */
export interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  pieces: (string | Buffer)[];
  /** How many of the pieces arrive if it breaks off. By default, half of its bytes do. */
  breakAfter?: number;
}

export const jsonReply = (json: unknown, status = 200): Reply => ({
  status,
  headers: { 'content-type': 'application/json' },
  pieces: [JSON.stringify(json)],
});

export const bytesOf = ({ pieces }: Reply) => Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
