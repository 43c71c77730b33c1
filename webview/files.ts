import type { Client } from '../gateway/api/client.ts';
import { fail } from '../gateway/core/errors.ts';
import { ALBUM_SIZE, MAX_FILE_BYTES } from '../gateway/core/limits.ts';

const DOWNLOAD_START_MS = 10_000;

/** What an app makes of a file. For any other, the gateway tells a photo from a document by its content. */
export function kindOf({ type }: File): 'animation' | 'video' | 'audio' | undefined {
  if (type === 'image/gif') return 'animation';
  return (['video', 'audio'] as const).find((kind) => type.startsWith(`${kind}/`));
}

export function canBeAlbum(files: File[], asDocuments: boolean): boolean {
  const classOf = (file: File) =>
    asDocuments
      ? 'document'
      : /^(video\/|image\/(png|jpeg|webp))/.test(file.type)
        ? 'visual'
        : (kindOf(file) ?? 'other');
  const [only, second] = new Set(files.map(classOf));
  const fits =
    files.length >= ALBUM_SIZE.min &&
    files.length <= ALBUM_SIZE.max &&
    files.reduce((sum, { size }) => sum + size, 0) <= MAX_FILE_BYTES;
  return fits && !second && ['document', 'visual', 'audio'].includes(only ?? '');
}

export async function readUpload(file: File): Promise<{ name: string; base64: string }> {
  const { name, size } = file;
  if (size > MAX_FILE_BYTES) fail('request_too_large', `${name} is over 50 MiB.`, 'Send a smaller file.');
  if (size === 0) fail('invalid_request', `${name} is empty.`, 'Send a file that holds something.');
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.addEventListener('loadend', resolve);
    reader.readAsDataURL(file);
  });
  const { result } = reader;
  if (typeof result !== 'string') fail('invalid_request', `${name} could not be read.`, 'Attach it again.');
  return { name, base64: result.slice(result.lastIndexOf(',') + 1) };
}

/**
 * A blob shares the page's origin, so it never gets the type that its sender claims: as SVG or HTML it could
 * run scripts. An <img> recognises raster formats by their bytes.
 */
export async function readBlob(client: Client, id: string): Promise<Blob> {
  const binary = atob((await client('readFile', { id })).base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Blob([bytes], { type: 'application/octet-stream' });
}

export function download(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_START_MS);
}
