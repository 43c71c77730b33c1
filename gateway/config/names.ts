import { z } from 'zod';

/** Names go into URLs and file-like keys, so they are kept plain. */
export const Name = z
  .string()
  .regex(
    /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.@+ -]{0,63}$/u,
    'must be 1 to 64 letters, digits, spaces or _ . @ + -, and start with a letter or a digit',
  );

export const Username = z
  .string()
  .regex(/^[a-zA-Z]\w{0,31}$/, 'must be up to 32 letters, digits or underscores, with no @ before them');
