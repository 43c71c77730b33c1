export const HANDLER_METHODS = ['reply', 'react'] as const;
