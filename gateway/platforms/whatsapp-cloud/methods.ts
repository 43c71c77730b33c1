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
