// The file beside a scenario that keeps a real model's answers, by platform.
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { z } from 'zod';
import { readText } from '../../config/file.ts';
import { readVariablesOf } from '../../config/variables.ts';
import { fail, messageOf } from '../../core/errors.ts';
import { Platform } from '../../core/model.ts';
import { mapTexts, nameSecrets } from '../../core/secrets.ts';
import { RecordedCall, Recording } from '../../services/model/recording.ts';
import type { ScenarioId } from './report.ts';
import type { Setup } from './setting.ts';

const MAX_FILE_MIB = 64;
const RECORD_AGAIN = 'Delete it, and run "threadlab test --record".';

const RecordingFile = z.partialRecord(Platform, z.array(RecordedCall));

const pathOf = (scenario: string) => `${scenario.replace(/(\.chat)?\.ya?ml$/, '')}.recording.json`;

function readFile(path: string): z.infer<typeof RecordingFile> {
  try {
    if (statSync(path).size > MAX_FILE_MIB * 2 ** 20) throw new Error(`It is over ${MAX_FILE_MIB} MiB`);
    const { data, error } = RecordingFile.safeParse(JSON.parse(readText(path)));
    if (data) return data;
    const { path: at, message } = error.issues[0]!;
    throw new Error(`${message}${at.length > 0 ? `, at ${z.core.toDotPath(at)}` : ''}`);
  } catch (error) {
    return fail('scenario_invalid', `Could not read ${basename(path)}. ${messageOf(error)}.`, RECORD_AGAIN);
  }
}

const withTexts = (calls: RecordedCall[], rewrite: (text: string) => string) =>
  calls.map((call) => ({ ...call, answer: call.answer && mapTexts(call.answer, rewrite) }));

/** A scenario that has a recording never reaches a real model, unless it is to be recorded again. */
export function openRecording(
  { file, platform }: Required<ScenarioId>,
  { bot, workspaceFolder }: Setup,
  shouldRecord = false,
): Recording | undefined {
  const path = pathOf(file);
  // A file that could not be updated is refused before any call is paid for.
  const saved = existsSync(path) ? readFile(path) : undefined;
  if (shouldRecord) return new Recording(false);
  if (!saved) return undefined;
  const { values } = readVariablesOf(bot, workspaceFolder);
  const fill = (text: string) =>
    text.replace(/\$(\$?)\{env\.(\w+)\}/g, (whole, escape: string, name: string) =>
      escape ? whole.slice(1) : (values[name] ?? whole),
    );
  return new Recording(true, withTexts(saved[platform] ?? [], fill));
}

/** Says what it did. A run that reached no real model leaves the file as it was. */
export function saveRecording(
  { file, platform }: Required<ScenarioId>,
  { calls }: Recording,
): string | undefined {
  const path = pathOf(file);
  const count = calls.filter(({ answer, response }) => answer ?? response).length;
  if (calls.length === 0) return undefined;
  if (count === 0)
    return 'Nothing was recorded, because the stand-in answered every call. Allow the model’s host in "network", and give the bot its key.';
  const saved = { ...(existsSync(path) && readFile(path)), [platform]: withTexts(calls, nameSecrets) };
  // Platforms end in any order when they run side by side.
  const sorted = Object.entries(saved).toSorted(([a], [b]) => a.localeCompare(b));
  writeFileSync(path, `${JSON.stringify(Object.fromEntries(sorted), undefined, 2)}\n`);
  return `Recorded ${count} of the model’s answers in ${basename(path)}.`;
}
