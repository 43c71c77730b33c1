import { refuse } from '../../core/errors.ts';
import type { Handlers, Services } from './services.ts';

export function whatsappHandlers({ core: { ledger, threads }, workspace, supervisor, whatsapp }: Services) {
  return {
    disconnectBot({ name, reason }) {
      if (!whatsapp.server?.disconnect(workspace.bot(name).name, reason))
        refuse(`${name} has no WhatsApp socket open.`, 'Start a Baileys bot first.');
      supervisor.bot(name).log(`[Threadlab] Its WhatsApp socket was ended: ${reason}`);
    },
    setAddressing({ id, addressing }) {
      const thread = threads.get(id);
      if (thread.platform === 'telegram')
        refuse('Telegram has one kind of address.', 'Use a WhatsApp thread.');
      ledger.commitAll(
        threads.sharingAccount(thread).map((shared) => ({
          type: 'amend-thread',
          id: shared.id,
          fields: { native: { ...shared.native, addressing } },
        })),
      );
    },
  } satisfies Partial<Handlers>;
}
