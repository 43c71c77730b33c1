import type { Client } from '../../api/client.ts';
import { refuse } from '../../core/errors.ts';
import { readRecording } from './export/recording.ts';
import { scenarioOf, type ExportOptions } from './export/script.ts';
import { parseScenario } from './parse.ts';
import { renderScenario } from './render.ts';

/** A thread as the text of a `*.chat.yaml` file. Its first lines say what could not be exported. */
export async function exportThread(
  client: Client,
  threadId: string,
  options: ExportOptions = {},
): Promise<string> {
  const { scenario, notes } = scenarioOf(await readRecording(client, threadId), options);
  const text = renderScenario(
    scenario,
    ['Saved from a chat. Run it with "threadlab test".', ...notes].join('\n'),
  );
  const [mistake] = parseScenario(text).mistakes;
  return mistake
    ? refuse(`The chat cannot be saved as a scenario. ${mistake.message}`, 'Save a shorter one.')
    : text;
}
