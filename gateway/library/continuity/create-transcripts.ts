import { TranscriptSettings } from '../../config/library-settings.ts';
import { onStateAdapter, type StateAdapter } from '../stores/chat-sdk.ts';
import type { TranscriptOptions, UserTranscripts } from './api.ts';
import { Adapter, check } from './options.ts';
import { transcriptsOn } from './transcripts.ts';

/** Transcripts alone, on a Chat SDK `StateAdapter`. */
export function createTranscripts(state: StateAdapter, options: TranscriptOptions = {}): UserTranscripts {
  const policy = check('createTranscripts', TranscriptSettings, options);
  const adapter = check('createTranscripts', Adapter, state);
  return transcriptsOn(onStateAdapter(adapter, options.retention ? policy.retention : undefined), policy, '');
}
