import { eraseUser } from '../../core/erasure.ts';
import { maskAll } from '../../core/secrets.ts';
import type { Handlers, Services } from './services.ts';

export function userHandlers({ core: { ledger, transcripts }, workspace }: Services) {
  const { state } = ledger;
  return {
    listUsers() {
      const keys = new Set([
        ...workspace.config.users.map(({ key }) => key),
        ...Array.from(state.threads.values(), ({ user }) => user),
        ...[...state.transcripts.keys()].filter((userKey) => transcripts.count({ userKey }) > 0),
      ]);
      const users = Array.from(keys, (key) => ({
        key,
        name: workspace.userName(key),
        isConfigured: workspace.findUser(key) !== undefined,
        transcriptCount: transcripts.count({ userKey: key }),
      }));
      return { users };
    },
    readTranscript: ({ key: userKey, ...filter }) => ({
      entries: maskAll(transcripts.list({ userKey, ...filter })),
      count: transcripts.count({ userKey }),
      ...transcripts.gapsIn(userKey),
    }),
    clearTranscript: ({ key }) => transcripts.clear(key),
    eraseUser: ({ key }) => eraseUser(ledger, key),
  } satisfies Partial<Handlers>;
}
