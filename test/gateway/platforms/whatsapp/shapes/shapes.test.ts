import { account } from './account.ts';
import { beyondChats } from './beyond-chats.ts';
import { groups } from './groups.ts';
import { pollsButtonsAlbums } from './polls-buttons-albums.ts';
import { useBot } from './stage.ts';
import { wrappers } from './wrappers.ts';

// Pairing a bot takes longer than a subject's tests, so the subjects are one suite and share a bot.
describe('a Baileys bot that meets all that WhatsApp has', () => {
  useBot();
  describe('wrappers', wrappers);
  describe('what is not a chat with a user', beyondChats);
  describe('polls, buttons and albums', pollsButtonsAlbums);
  describe('groups', groups);
  describe('its account', account);
});
