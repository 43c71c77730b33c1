/** Threadlab's names for what a linked device sends. A query is logged with its namespace, as `iq:usync`. */
export const DEVICE_METHODS = [
  'connect',
  'message',
  'reaction',
  'edit',
  'delete',
  'pin',
  'reject',
  'read',
  'chatstate',
  'presence',
  'iq',
  'upload',
  'download',
] as const;
