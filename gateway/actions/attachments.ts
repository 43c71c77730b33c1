import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import mime from 'mime';
import { z } from 'zod';
import { FileKind } from '../core/content.ts';
import { fail } from '../core/errors.ts';
import { MAX_FILE_BYTES } from '../core/limits.ts';
import type { Message } from '../core/message.ts';
import { quote } from '../driver/wording.ts';
import type { ExportContext } from './action.ts';
import { given, mistake, Text } from './fields.ts';

/** `file` lets the content decide the kind. */
export const FILE_KINDS = ['file', ...FileKind.options] as const;

/** One black pixel. */
const STAND_IN =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==';

const Source = Text.optional().describe('A path from this file’s folder, or a data: URL.');

export const attachmentFields = {
  ...(Object.fromEntries(FILE_KINDS.map((kind) => [kind, Source])) as Record<
    (typeof FILE_KINDS)[number],
    typeof Source
  >),
  name: Text.optional().describe('The name of the file.'),
};
type Attachment = Partial<Record<keyof typeof attachmentFields, string>>;

export const AlbumItem = z.union([
  Text.describe('A path from this file’s folder, or a data: URL.'),
  z
    .strictObject({ ...attachmentFields, text: Text.optional().describe('Its own caption.') })
    .refine(
      (item) => given(item, ...FILE_KINDS).length === 1,
      mistake('must name one file', 'Write it as {photo: cat.png}.'),
    ),
]);

export function exportAttachment({ media }: Pick<Message, 'media'>, context: ExportContext): Attachment {
  if (!media?.file) return {};
  const { kind, name, mimeType = 'application/octet-stream', file } = media;
  const base64 = context.file(file.id);
  if (!base64) {
    context.note(`${quote(name ?? kind)} is too big to hold here, so a stand-in is sent.`);
    context.advise('Put a file’s path in place of its stand-in.');
  }
  return { [kind]: `data:${mimeType};base64,${base64 ?? STAND_IN}`, name };
}

function padded(bytes: Buffer, size = bytes.length): Buffer {
  if (size < bytes.length)
    fail(
      'scenario_invalid',
      `The file has ${bytes.length} bytes, which is more than "size".`,
      'Raise "size", or leave it out.',
    );
  return Buffer.concat([bytes], size);
}

/** The file that a `say` step sends, as the control API takes it. */
export async function attachmentOf(step: Attachment & { size?: number }, folder: string) {
  const field = FILE_KINDS.find((kind) => step[kind] !== undefined);
  if (!field) return undefined;
  const source = step[field]!;
  const { name, bytes } = source.startsWith('data:')
    ? await decode(source, field)
    : read(resolve(folder, source));
  return {
    kind: field === 'file' ? undefined : field,
    name: step.name ?? name,
    base64: padded(bytes, step.size).toString('base64'),
  };
}

export const albumOf = (items: z.input<typeof AlbumItem>[], folder: string) =>
  Promise.all(
    items.map(async (each) => {
      const item: Attachment & { text?: string } = typeof each === 'string' ? { file: each } : each;
      return { ...(await attachmentOf(item, folder))!, text: item.text };
    }),
  );

async function decode(url: string, kind: string) {
  const response = await fetch(url).catch(() =>
    fail('scenario_invalid', 'The data: URL is damaged.', 'Write it as "data:image/png;base64,…".'),
  );
  const extension = mime.getExtension(response.headers.get('content-type') ?? '') ?? 'bin';
  return { name: `${kind}.${extension}`, bytes: Buffer.from(await response.arrayBuffer()) };
}

function read(path: string) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile())
    fail('scenario_invalid', `There is no file ${path}.`, 'Give its path from the scenario’s folder.');
  if (stats.size > MAX_FILE_BYTES)
    fail('request_too_large', `${path} is over 50 MiB.`, 'Send a smaller file.');
  return { name: basename(path), bytes: readFileSync(path) };
}
