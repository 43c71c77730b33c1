// What the redirect tells the gateway about a Baileys socket. Both ends import this file.

export const DEVICE_HEADER = 'x-threadlab-device';

/** Pairing writes this into the credentials' `platform`. It is how any gateway knows them as its own. */
export const ISSUER = 'threadlab';

/** The public key that signs every gateway's certificate, in place of WhatsApp's. */
export const ROOT_KEY_HEX = 'dccee7a1d443d5051bcee9dafeef0f5f0b5961dd32f472fa6c978d2fd6327508';

/** The public half of the credentials, sent with each connection so that no gateway has to remember them. */
export interface DeviceCard {
  /** The account's number. Absent until it is paired. */
  phone?: string;
  identityKey: string;
  signedPreKey: string;
  signedPreKeyId: number;
  awaitsHistory: boolean;
}

/** The words that a client's frames give by number, as Baileys names them. It travels as a text frame, before any other. */
export interface Dictionary {
  SINGLE_BYTE_TOKENS: string[];
  DOUBLE_BYTE_TOKENS: string[][];
}

/** What a person would carry from the bot's screen to the phone. It travels as a text frame. */
export type PairingSecret = { qrSecret: string } | { code: string };
