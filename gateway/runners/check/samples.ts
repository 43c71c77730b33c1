import { standInUrl } from '../../platforms/shared/stand-ins.ts';

/** What a check sends that is not text, as the fields of a `say`. */
export const SAMPLES = {
  'a photo': { photo: standInUrl('photo'), name: 'photo.png' },
  'a sticker': { sticker: standInUrl('sticker'), name: 'sticker.webp' },
  'a document': { document: 'data:text/plain,Some%20notes.', name: 'notes.txt' },
  'a voice message': { voice: standInUrl('voice'), name: 'voice.ogg' },
  'a location': { location: { latitude: 52.52, longitude: 13.405 } },
  'a contact': { contact: { phone: '+15550100142', name: 'Maria' } },
};
export type Sample = keyof typeof SAMPLES;
