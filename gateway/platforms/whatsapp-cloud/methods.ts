/** Where the gateway serves the Graph API. */
export const PREFIX = '/graph';

/** The Graph API names no methods, so these are Threadlab's names for the calls that a bot makes. */
export const CLOUD_METHODS = [
  'messages',
  'reaction',
  'read',
  'uploadMedia',
  'getMedia',
  'deleteMedia',
  'download',
  'getPhoneNumber',
] as const;
export type CloudMethod = (typeof CLOUD_METHODS)[number];

export const FLOOD_LIMITS = [
  { per: 'chat', everyMs: 6000, burst: 45 },
  { per: 'bot', everyMs: 1000 / 80, burst: 80 },
] as const;
