import { useLayoutEffect } from 'preact/hooks';
import { setBlocked } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { rewindInView } from '../rewinding.ts';
import { Banners } from './banners.tsx';
import { CallsDialog } from './calls.tsx';
import { Composer } from './composer.tsx';
import { Conditions } from './conditions.tsx';
import { useDoubleClickGuard } from './double-clicks.ts';
import { FlowDialog } from './flow-dialog.tsx';
import { GroupBar } from './group-bar.tsx';
import { Header } from './header.tsx';
import { MiniAppPanel } from './mini-app.tsx';
import { PaymentDialog } from './payment.tsx';
import { WaitingCall } from './model.tsx';
import { ReplyKeyboard } from './reply-keyboard.tsx';
import { ConfirmRewind, RewindProgress, RewindResult } from './rewind.tsx';
import { SendDialog } from './send-menu.tsx';
import { Timeline } from './timeline.tsx';
import { Toast } from './toast.tsx';
import { useChanges } from './use-changes.ts';
import { View } from './view.tsx';
import { Waiting } from './waiting.tsx';

export function Chat({ chat }: { chat: ChatModel }) {
  useChanges(chat);
  const { threadId, thread, inspected, paying, launch, flow, loadProblem, gatewayProblem } = chat.state;
  const guardClick = useDoubleClickGuard(chat.focusComposer);
  const [rewind, { rewinding }] = [rewindInView(chat.state), chat.state];
  const isReplaying = rewind?.state === 'running' && !gatewayProblem;
  const isUpgraded = thread?.group?.upgradedTo !== undefined;
  const isLoading = !thread && !loadProblem && !gatewayProblem;
  return (
    <View
      class="chat"
      data-thread={threadId}
      data-platform={chat.target.platform}
      onClickCapture={guardClick}
    >
      <Header chat={chat} />
      <Conditions chat={chat} />
      <Toast chat={chat} />
      {inspected && <CallsDialog chat={chat} subject={inspected} />}
      {flow && <FlowDialog chat={chat} {...flow} />}
      {paying && <PaymentDialog chat={chat} paying={paying} />}
      {rewinding && <ConfirmRewind chat={chat} message={rewinding} />}
      <SendDialog chat={chat} onClose={chat.focusComposer} />
      <Timeline chat={chat} />
      {launch && <MiniAppPanel key={launch.id} chat={chat} launch={launch} />}
      {(isLoading || chat.outbox.entries.length > 0) && <Waiting entries={chat.outbox.entries} />}
      {rewind && rewind.state !== 'running' && <RewindResult chat={chat} rewind={rewind} />}
      {!isReplaying && <Banners chat={chat} />}
      <WaitingCall chat={chat} />
      {thread?.group && !isUpgraded && !isReplaying && <GroupBar chat={chat} group={thread.group} />}
      {isReplaying ? (
        <RewindProgress chat={chat} rewind={rewind} />
      ) : isUpgraded ? (
        <Upgraded chat={chat} />
      ) : thread?.isBlocked ? (
        <Blocked chat={chat} />
      ) : (
        <>
          <Composer chat={chat} />
          <ReplyKeyboard chat={chat} />
        </>
      )}
    </View>
  );
}

function Upgraded({ chat }: { chat: ChatModel }) {
  return (
    <section class="banner blocked">
      <p role="status">
        <strong>This group has become a supergroup.</strong> What the bot sends to its old id is refused.
      </p>
      <div class="actions">
        <button onClick={() => void chat.followUpgrade()}>Open supergroup</button>
      </div>
    </section>
  );
}

function Blocked({ chat }: { chat: ChatModel }) {
  // The composer takes this place again, and with it the focus.
  useLayoutEffect(() => () => queueMicrotask(chat.focusComposer), []);
  return (
    <section class="banner blocked">
      <p role="status">
        <strong>{chat.target.bot} is blocked.</strong> What it sends is refused.
      </p>
      <div class="actions">
        <button onClick={() => void setBlocked(chat, false)}>Unblock</button>
      </div>
    </section>
  );
}
