export const INSTALL_BAILEYS =
  'Install Baileys 6.7.19 or a later 6.7, or Baileys 7, as with "npm install @whiskeysockets/baileys@6.7.24".';
