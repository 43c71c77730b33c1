const PIECE_LENGTH = 2 ** 14;

/**
 * A value as JSON, in pieces, so that a large one is never in memory twice. It is indented down to `depth`;
 * whatever lies there takes one line.
 */
export function* jsonPieces(value: object, depth: number): Generator<string> {
  let piece = '';
  function* write(parent: object, indent: string): Generator<string> {
    const isList = Array.isArray(parent);
    const inner = `${indent}\t`;
    let separator = '';
    piece += isList ? '[' : '{';
    for (const [key, child] of isList ? parent.entries() : Object.entries(parent)) {
      if (child === undefined && !isList) continue;
      piece += `${separator}\n${inner}${isList ? '' : `${JSON.stringify(key)}: `}`;
      separator = ',';
      if (inner.length < depth && isPlain(child)) yield* write(child, inner);
      else piece += JSON.stringify(child) ?? 'null';
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = '';
    }
    piece += `${separator && `\n${indent}`}${isList ? ']' : '}'}`;
  }
  yield* write(value, '');
  yield `${piece}\n`;
}

const isPlain = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !('toJSON' in value);
