// What the control API can ask of a platform that has the `secondAddress` or the `socket` capability.

export const ADDRESSINGS = ['pn', 'lid'] as const;
export type Addressing = (typeof ADDRESSINGS)[number];

export const DISCONNECTS = ['connection-lost', 'restart-required', 'replaced', 'logged-out'] as const;
export type Disconnect = (typeof DISCONNECTS)[number];
