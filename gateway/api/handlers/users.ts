import { z } from 'zod';
import { removeAddedUser } from '../../actions/new-user.ts';
import { defineRoute } from '../../actions/route.ts';
import { Profile } from '../../config/schema.ts';
import { eraseUser } from '../../core/erasure.ts';
import { Platform, TranscriptEntry, TranscriptGaps, TranscriptRole } from '../../core/model.ts';
import { maskAll, maskForLog } from '../../core/secrets.ts';
import { Flag, UserInfo } from '../schemas.ts';

const ByKey = z.object({ key: z.string().min(1) });

/** In a query, a list is written with commas or by repeating the name. */
const listOf = <Item extends string>(item: z.ZodType<Item, Item>) =>
  z
    .union([z.string(), z.array(z.string())])
    .transform((given) =>
      [given]
        .flat()
        .flatMap((part) => part.split(','))
        .map((part) => part.trim())
        .filter(Boolean),
    )
    .pipe(z.array(item as z.ZodType<Item, string>));

export const USER_ROUTES = [
  defineRoute({
    name: 'listUsers',
    method: 'GET',
    path: '/users',
    summary: 'Everyone in the config or in the record',
    output: z.object({ users: z.array(UserInfo) }),
    apply(_, { core: { ledger, transcripts }, workspace }) {
      const keys = new Set([
        ...workspace.config.users.map(({ key }) => key),
        ...Array.from(ledger.state.threads.values(), ({ user }) => user),
        ...[...ledger.state.transcripts.keys()].filter((userKey) => transcripts.count({ userKey }) > 0),
      ]);
      const users = Array.from(keys, (key) => ({
        key,
        name: workspace.userName(key),
        ...Profile.parse(workspace.findUser(key) ?? {}),
        isConfigured: workspace.findUser(key) !== undefined,
        transcriptCount: transcripts.count({ userKey: key }),
      }));
      return { users };
    },
  }),
  defineRoute({
    name: 'readTranscript',
    method: 'GET',
    path: '/users/:key/transcript',
    summary: 'The newest entries that match, in append order, and the size of the whole transcript',
    params: ByKey,
    input: z
      .strictObject({
        platforms: listOf(Platform),
        roles: listOf(TranscriptRole),
        threadId: z.string(),
        limit: z.coerce.number<number>().int().min(0),
        masked: Flag.describe('False leaves the bot’s secrets as they are.'),
      })
      .partial(),
    output: z.object({ entries: z.array(TranscriptEntry), count: z.int(), ...TranscriptGaps.shape }),
    apply: ({ key: userKey, masked = true, ...filter }, { core: { transcripts } }) => ({
      entries: maskAll(transcripts.list({ userKey, ...filter }), masked ? maskForLog : String),
      count: transcripts.count({ userKey }),
      ...transcripts.gapsIn(userKey),
    }),
  }),
  defineRoute({
    name: 'clearTranscript',
    method: 'DELETE',
    path: '/users/:key/transcript',
    summary: 'Empties a user’s transcript, and keeps their threads',
    params: ByKey,
    output: z.object({ deleted: z.int() }),
    apply: ({ key }, { core }) => core.transcripts.clear(key),
  }),
  defineRoute({
    name: 'eraseUser',
    method: 'DELETE',
    path: '/users/:key',
    summary: 'Erases all that a user said and was told. Answers once it is gone from the disk',
    params: ByKey,
    output: z.object({ threads: z.int(), messages: z.int() }),
    apply({ key }, services) {
      removeAddedUser(services, key);
      return eraseUser(services.core.ledger, key);
    },
  }),
];
