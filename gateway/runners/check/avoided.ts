import type { BotConfig } from '../../config/schema.ts';

/** Whether the config keeps the check away from something that has one of these texts. */
export const isAvoided = ({ explore }: BotConfig, ...texts: string[]) =>
  explore.avoid.some((part) => texts.some((text) => text.toLowerCase().includes(part.toLowerCase())));
