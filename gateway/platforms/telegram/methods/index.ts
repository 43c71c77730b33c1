import type { Call } from '../call.ts';
import { business } from './business.ts';
import { cards } from './cards.ts';
import { chatInfo } from './chat-info.ts';
import { chatSettings } from './chat-settings.ts';
import { checklists } from './checklists.ts';
import { commands } from './commands.ts';
import { deletions } from './deletions.ts';
import { edits } from './edits.ts';
import { files } from './files.ts';
import { forwards } from './forwards.ts';
import { games } from './games.ts';
import { gifts } from './gifts.ts';
import { inviteLinks } from './invite-links.ts';
import { joinRequests } from './join-requests.ts';
import { members } from './members.ts';
import { menuButton } from './menu-button.ts';
import { messages } from './messages.ts';
import { miniApps } from './mini-apps.ts';
import { moderation } from './moderation.ts';
import { payments } from './payments.ts';
import { photos } from './photos.ts';
import { pins } from './pins.ts';
import { polls } from './polls.ts';
import { profile } from './profile.ts';
import { queries } from './queries.ts';
import { reactions } from './reactions.ts';
import { sessions } from './sessions.ts';
import { stickers } from './stickers.ts';
import { stories } from './stories.ts';
import { topics } from './topics.ts';
import { updates } from './updates.ts';
import { webhooks } from './webhooks.ts';

export const METHODS = new Map<string, (call: Call) => unknown>(
  Object.entries({
    ...business,
    ...cards,
    ...chatInfo,
    ...chatSettings,
    ...checklists,
    ...commands,
    ...deletions,
    ...edits,
    ...files,
    ...forwards,
    ...games,
    ...gifts,
    ...inviteLinks,
    ...joinRequests,
    ...members,
    ...menuButton,
    ...messages,
    ...miniApps,
    ...moderation,
    ...payments,
    ...photos,
    ...pins,
    ...polls,
    ...profile,
    ...queries,
    ...reactions,
    ...sessions,
    ...stickers,
    ...stories,
    ...topics,
    ...updates,
    ...webhooks,
    setStickerSetThumb: stickers.setStickerSetThumbnail,
  }),
);
