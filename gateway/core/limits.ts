/** The largest file that a user or a handler can send. */
export const MAX_FILE_BYTES = 50 * 2 ** 20;

export const ALBUM_SIZE = { min: 2, max: 10 };

export const MAX_JSON_DEPTH = 100;

/** What nests without bound would overflow the stack of whatever later walks it, such as a checkpoint. */
export function nestsTooDeeply(value: unknown, depthLeft = MAX_JSON_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depthLeft === 0 || Object.values(value).some((child) => nestsTooDeeply(child, depthLeft - 1));
}
