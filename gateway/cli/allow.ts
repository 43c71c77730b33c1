import { withAllowed } from '../config/edit-network.ts';
import type { CheckSubject } from './check-subjects.ts';

/** A bot without a config takes the hosts into its saved scenarios too. */
export const allowing = ({ bot, reference, ...subject }: CheckSubject, hosts?: string[]): CheckSubject => ({
  ...subject,
  bot: withAllowed(bot, hosts),
  reference: typeof reference === 'object' ? withAllowed(reference, hosts) : reference,
});
