import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import mime from 'mime';
import { fail } from '../../core/errors.ts';
import { MAX_FILE_BYTES } from '../../core/limits.ts';
import { FILE_KINDS, type Say } from './steps.ts';

/** The file that a `say` step sends, as the control API takes it. */
export async function attachmentOf(step: Say, folder: string) {
  const field = FILE_KINDS.find((kind) => step[kind] !== undefined);
  if (!field) return undefined;
  const source = step[field]!;
  const { name, bytes } = source.startsWith('data:')
    ? await decode(source, field)
    : read(resolve(folder, source));
  return {
    kind: field === 'file' ? undefined : field,
    name: step.name ?? name,
    base64: bytes.toString('base64'),
  };
}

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
