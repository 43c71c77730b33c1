import { useMemo, useState } from 'preact/hooks';
import type { ThreadInfo } from '../../gateway/api/schemas.ts';
import type { Call } from '../../gateway/network/traffic/schema.ts';
import { titleOfCall } from '../../gateway/services/describe.ts';
import type { ChatModel } from '../chat-model.ts';
import { ProblemBanner } from '../components/banners.tsx';
import { CallDetails } from '../components/calls.tsx';
import { Icon } from '../components/icon.tsx';
import { MOMENT } from '../dates.ts';
import { dotted } from '../plain-text.ts';
import { describeOutcome, describeWay, placeOfCall } from '../summaries.ts';
import { nameAmong } from '../wording.ts';
import { useLive } from './use-live.ts';
import type { Workbench } from './workbench.ts';

const SHOWN_CALLS = 200;

interface Props {
  bench: Workbench;
  chat: ChatModel;
}

/** The latest calls between the chat's bot and its services, newest first. */
export function Traffic({ bench, chat }: Props) {
  const [isOfChat, setOfChat] = useState(false);
  const [errors, setErrors] = useState(false);
  const { bot } = chat.target;
  const threadId = isOfChat ? chat.state.threadId : undefined;
  const { answer, problem } = useLive(
    bench.host,
    () => bench.client('listCalls', { bot, threadId, errors, limit: SHOWN_CALLS }),
    // An open call says whether a stub answers it.
    (event) => (event.type === 'call' && event.call.bot === bot) || event.type === 'rules',
    [bot, threadId, errors],
  );
  const { threads } = bench.overview;
  const threadsById = useMemo(() => new Map(threads.map((thread) => [thread.id, thread])), [threads]);
  const calls = answer?.calls.toReversed();
  return (
    <>
      <div class="tools">
        <bdi>{bot}</bdi>
        <div class="choices">
          <button aria-pressed={isOfChat} onClick={() => setOfChat(!isOfChat)}>
            This chat
          </button>
          <button aria-pressed={errors} onClick={() => setErrors(!errors)}>
            Failed
          </button>
        </div>
      </div>
      {problem && !bench.state.gatewayProblem && <ProblemBanner problem={problem} />}
      <div class="traffic">
        {calls?.length === 0 && (
          <p class="placeholder">
            {isOfChat || errors
              ? 'No call matches the filter.'
              : 'The calls between the bot and its platform appear here.'}
          </p>
        )}
        {calls?.map((call) => (
          <CallRow
            key={`${call.id} ${call.startedAt}`}
            bench={bench}
            chat={chat}
            call={call}
            thread={threadsById.get(call.threadIds[0] ?? '')}
          />
        ))}
        {calls?.length === SHOWN_CALLS && (
          <p class="placeholder">These are the newest {SHOWN_CALLS}. Filter to see older calls.</p>
        )}
      </div>
    </>
  );
}

function CallRow({ bench, chat, call, thread }: Props & { call: Call; thread?: ThreadInfo }) {
  const { direction, state, status = 0, reason, faultId, startedAt } = call;
  const [isOpen, setOpen] = useState(false);
  const tone = state === 'lost' || status >= 400 ? 'fail' : state === 'done' ? 'pass' : 'warn';
  return (
    <details class={direction} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name={direction === 'to-bot' ? 'arrow-in' : 'arrow-out'} />
        <span class="call-title">
          <code>{titleOfCall(call)}</code>{' '}
          {thread && <bdi>{thread.group?.title ?? nameAmong(bench.overview.users, thread.user)}</bdi>}
        </span>{' '}
        <small class={`verdict-${tone}`}>
          {dotted(faultId !== undefined && 'fault', describeOutcome(call))}
        </small>{' '}
        {reason && <small class="reason">{reason}</small>}
      </summary>
      {isOpen && (
        <div class="calls">
          <div class="tools">
            <small>{dotted(describeWay(call), MOMENT.format(startedAt))}</small>
            {thread && (
              <button
                class="secondary"
                onClick={() =>
                  void bench.attempt(async () =>
                    bench.openThread(thread, { messageId: await placeOfCall(bench.client, call, thread.id) }),
                  )
                }
              >
                Show in chat
              </button>
            )}
          </div>
          <CallDetails key={state} chat={chat} call={call} />
        </div>
      )}
    </details>
  );
}
