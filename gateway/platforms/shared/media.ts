import type { Media } from '../../core/content.ts';
import type { Ledger } from '../../core/ledger.ts';

export const storeFile = ({ store }: Ledger, bytes: Uint8Array) => ({
  id: store.saveFile(bytes),
  size: bytes.length,
});

/** The fields of a message that is a place. One with no name shows its coordinates. */
export function placeOf({
  latitude,
  longitude,
  name,
}: {
  latitude: number;
  longitude: number;
  name?: string;
}) {
  const media: Media = { kind: 'location', name: name || `${latitude}, ${longitude}` };
  return { location: { latitude, longitude }, media };
}
