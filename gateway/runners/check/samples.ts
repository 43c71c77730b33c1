/** Both are plain black. */
const PHOTO =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQAAAACCEkxzAAAAD0lEQVR42mNgGAWjgHwAAAJAAAHgTR1EAAAAAElFTkSuQmCC';
const STICKER =
  'data:image/webp;base64,UklGRiwAAABXRUJQVlA4TCAAAAAv/8F/AAcQEf0PCASS/b1nKKL/Gf/5z3/+85///Of/AA==';

/** What a check sends that is not text, as the fields of a `say`. */
export const SAMPLES = {
  'a photo': { photo: PHOTO, name: 'photo.png' },
  'a sticker': { sticker: STICKER, name: 'sticker.webp' },
  'a document': { document: 'data:text/plain,Some%20notes.', name: 'notes.txt' },
  'a voice message': { voice: 'data:audio/ogg;base64,T2dnUwACAAAAAAAAAAA=', name: 'voice.ogg' },
  'a location': { location: { latitude: 52.52, longitude: 13.405 } },
  'a contact': { contact: { phone: '+15550100142', name: 'Maria' } },
};
export type Sample = keyof typeof SAMPLES;
