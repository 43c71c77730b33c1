import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { unzipSync, type UnzipFileInfo } from 'fflate';
import { fail, messageOf, refuse } from '../../core/errors.ts';
import { ARCHIVED_CHATS } from '../../platforms/importers.ts';

const MAX_TEXT_BYTES = 100 * 2 ** 20;
const MAX_ARCHIVE_BYTES = 500 * 2 ** 20;

const tooLarge = (name: string, limit: number): never =>
  fail(
    'request_too_large',
    `${name} is over ${limit / 2 ** 20} MiB.`,
    'Cut out the part that matters, or export the chat without its media.',
  );

/** Only the chat is unpacked, and only into memory. */
function chatIn(archive: Uint8Array, path: string): Uint8Array {
  function unzip(filter: (entry: UnzipFileInfo) => boolean) {
    try {
      return unzipSync(archive, { filter });
    } catch (error) {
      return refuse(
        `${path} cannot be unpacked: ${messageOf(error)}.`,
        'Export the chat again, or unpack it and import the chat’s file.',
      );
    }
  }
  const entries: UnzipFileInfo[] = [];
  unzip((entry) => (entries.push(entry), false));
  const files = entries.filter(({ name }) => !basename(name).startsWith('._'));
  const [chat, other] =
    ARCHIVED_CHATS.map((pattern) => files.filter(({ name }) => pattern.test(basename(name)))).find(
      ({ length }) => length > 0,
    ) ?? [];
  if (!chat || other)
    refuse(`${path} holds ${chat ? 'several chats' : 'no chat'}.`, 'Unpack it, and import the chat’s file.');
  if (chat.originalSize > MAX_TEXT_BYTES) tooLarge(chat.name, MAX_TEXT_BYTES);
  return unzip(({ name }) => name === chat.name)[chat.name]!;
}

/** The text of a file, or of the chat in an archive. */
export function readSource(path: string): string {
  const stats =
    statSync(path, { throwIfNoEntry: false }) ?? refuse(`There is no file ${path}.`, 'Check its path.');
  if (stats.isDirectory())
    refuse(`${path} is a folder.`, 'Give the file in it, such as result.json or _chat.txt.');
  const limit = /\.zip$/i.test(path) ? MAX_ARCHIVE_BYTES : MAX_TEXT_BYTES;
  if (stats.size > limit) tooLarge(path, limit);
  const bytes = readFileSync(path);
  const content = bytes.toString('latin1', 0, 4) === 'PK\x03\x04' ? chatIn(bytes, path) : bytes;
  const text = legacyHookDecode(content, 'utf-8');
  if (text.trim() === '') refuse(`${path} is empty.`, 'Give a log or an exported chat.');
  if (text.slice(0, 1000).includes('\0'))
    refuse(`${path} is not UTF-8 text.`, 'Unpack it, or save it as UTF-8.');
  if (!getBOMEncoding(content)?.startsWith('utf-16') && !isUtf8(content))
    refuse(
      `Line ${text.slice(0, text.indexOf('\uFFFD')).split('\n').length} of ${path} is not UTF-8: the file may be in a Windows code page, such as 1252 or 1251.`,
      'Save it as UTF-8, with an editor or "iconv -f cp1252 -t utf-8". Python logs in UTF-8 with PYTHONUTF8=1.',
    );
  return text;
}
