import type { Call } from '../call.ts';
import { business } from './business.ts';
import { cards } from './cards.ts';
import { chatInfo } from './chat-info.ts';
import { chatSettings } from './chat-settings.ts';
import { commands } from './commands.ts';
import { edits } from './edits.ts';
import { files } from './files.ts';
import { forwards } from './forwards.ts';
import { gifts } from './gifts.ts';
import { inviteLinks } from './invite-links.ts';
import { joinRequests } from './join-requests.ts';
import { members } from './members.ts';
import { menuButton } from './menu-button.ts';
import { messages } from './messages.ts';
import { miniApps } from './mini-apps.ts';
import { payments } from './payments.ts';
import { polls } from './polls.ts';
import { profile } from './profile.ts';
import { queries } from './queries.ts';
import { topics } from './topics.ts';
import { updates } from './updates.ts';
import { upkeep } from './upkeep.ts';
import { webhooks } from './webhooks.ts';

export const METHODS = new Map<string, (call: Call) => unknown>(
  Object.entries({
    ...business,
    ...cards,
    ...chatInfo,
    ...chatSettings,
    ...commands,
    ...edits,
    ...files,
    ...forwards,
    ...gifts,
    ...inviteLinks,
    ...joinRequests,
    ...members,
    ...menuButton,
    ...messages,
    ...miniApps,
    ...payments,
    ...polls,
    ...profile,
    ...queries,
    ...topics,
    ...updates,
    ...upkeep,
    ...webhooks,
  }),
);
