const NAMES = `
  addStickerToSet answerCallbackQuery answerChatJoinRequestQuery answerCustomQuery answerGuestQuery
  answerInlineQuery answerPreCheckoutQuery answerShippingQuery answerWebAppQuery approveChatJoinRequest
  approveSuggestedPost banChatMember banChatSenderChat close closeForumTopic closeGeneralForumTopic
  convertGiftToStars copyMessage copyMessages createChatInviteLink createChatSubscriptionInviteLink
  createForumTopic createInvoiceLink createNewStickerSet declineChatJoinRequest declineSuggestedPost
  deleteAllMessageReactions deleteBusinessMessages deleteChatPhoto deleteChatStickerSet
  deleteEphemeralMessage deleteForumTopic deleteMessage deleteMessageReaction deleteMessages
  deleteMyCommands deleteStickerFromSet deleteStickerSet deleteStory deleteWebhook editChatInviteLink
  editChatSubscriptionInviteLink editEphemeralMessageCaption editEphemeralMessageMedia
  editEphemeralMessageReplyMarkup editEphemeralMessageText editForumTopic editGeneralForumTopic
  editMessageCaption editMessageChecklist editMessageLiveLocation editMessageMedia editMessageReplyMarkup
  editMessageText editStory editUserStarSubscription exportChatInviteLink forwardMessage forwardMessages
  getAvailableGifts getBusinessAccountGifts getBusinessAccountStarBalance getBusinessConnection getChat
  getChatAdministrators getChatGifts getChatMember getChatMemberCount getChatMembersCount getChatMenuButton
  getCustomEmojiStickers getFile getForumTopicIconStickers getGameHighScores getManagedBotAccessSettings
  getManagedBotToken getMe getMyCommands getMyDefaultAdministratorRights getMyDescription getMyName
  getMyShortDescription getMyStarBalance getStarTransactions getStickerSet getUpdates getUserChatBoosts
  getUserGifts getUserPersonalChatMessages getUserProfileAudios getUserProfilePhotos getWebhookInfo
  giftPremiumSubscription hideGeneralForumTopic kickChatMember leaveChat logOut pinChatMessage postStory
  promoteChatMember readBusinessMessage refundStarPayment removeBusinessAccountProfilePhoto
  removeChatVerification removeMyProfilePhoto removeUserVerification reopenForumTopic
  reopenGeneralForumTopic replaceManagedBotToken replaceStickerInSet repostStory restrictChatMember
  revokeChatInviteLink savePreparedInlineMessage savePreparedKeyboardButton sendAnimation sendAudio
  sendChatAction sendChatJoinRequestWebApp sendChecklist sendContact sendCustomRequest sendDice
  sendDocument sendGame sendGift sendInvoice sendLivePhoto sendLocation sendMediaGroup sendMessage
  sendMessageDraft sendPaidMedia sendPhoto sendPoll sendRichMessage sendRichMessageDraft sendSticker
  sendVenue sendVideo sendVideoNote sendVoice setBusinessAccountBio setBusinessAccountGiftSettings
  setBusinessAccountName setBusinessAccountProfilePhoto setBusinessAccountUsername
  setChatAdministratorCustomTitle setChatDescription setChatMemberTag setChatMenuButton setChatPermissions
  setChatPhoto setChatStickerSet setChatTitle setCustomEmojiStickerSetThumbnail setGameScore
  setManagedBotAccessSettings setMessageReaction setMyCommands setMyDefaultAdministratorRights
  setMyDescription setMyName setMyProfilePhoto setMyShortDescription setPassportDataErrors
  setStickerEmojiList setStickerKeywords setStickerMaskPosition setStickerPositionInSet setStickerSetThumb
  setStickerSetThumbnail setStickerSetTitle setUserEmojiStatus setWebhook stopMessageLiveLocation stopPoll
  transferBusinessAccountStars transferGift unbanChatMember unbanChatSenderChat unhideGeneralForumTopic
  unpinAllChatMessages unpinAllForumTopicMessages unpinAllGeneralForumTopicMessages unpinChatMessage
  upgradeGift uploadStickerFile verifyChat verifyUser
`;

const SENDS = /^(send(?!ChatAction|ChatJoinRequest|CustomRequest|\w*Draft)|(forward|copy)Message)/;

/** Every method that the Bot API has, by its lower-case name: the server ignores case. */
export const REAL_METHODS = new Map(
  NAMES.trim()
    .split(/\s+/)
    .map((name) => [name.toLowerCase(), name]),
);

/** The methods that put a new message in a chat. */
export const SEND_METHODS = new Set([...REAL_METHODS.values()].filter((name) => SENDS.test(name)));
