import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Launch } from '../../gateway/platforms/shared/mini-apps.ts';
import type { ChatModel } from '../chat-model.ts';
import { MiniApp, type AppView, type BottomButton } from '../mini-app.ts';
import { ProblemBanner } from './banners.tsx';
import { closeDialog, Dialog } from './dialog.tsx';
import { FormDialog } from './form-dialog.tsx';
import { Icon, IconButton } from './icon.tsx';
import { useAnswer } from './use-answer.ts';
import { useChanges } from './use-changes.ts';

/** The page has an origin of its own, so `allow-same-origin` gives it its own storage and nothing of the chat's. */
const SANDBOX = 'allow-scripts allow-same-origin allow-forms allow-modals';

export function MiniAppPanel({ chat, launch }: { chat: ChatModel; launch: Launch }) {
  const app = useMemo(() => new MiniApp(chat, launch), [chat, launch]);
  const frame = useRef<HTMLIFrameElement>(null);
  useChanges(app);
  useLayoutEffect(() => (frame.current ? app.attach(frame.current) : undefined), [app]);
  const { button, url, problem, caveat } = launch;
  const { main, secondary, hasBack, hasSettings, popup, sharing, notice } = app.view;
  return (
    <section class={url ? 'mini-app has-page' : 'mini-app'} aria-label="Mini App">
      <header>
        {hasBack && <IconButton icon="back" label="Back" onClick={() => app.tell('back_button_pressed')} />}
        <h2 dir="auto">{button}</h2>
        {hasSettings && (
          <IconButton icon="more" label="Settings" onClick={() => app.tell('settings_button_pressed')} />
        )}
        <IconButton icon="close" label="Close the Mini App" onClick={() => app.close()} />
      </header>
      {problem && <ProblemBanner problem={problem} />}
      {[caveat, notice].filter(Boolean).map((text) => (
        <p key={text} class="caveat" role="status">
          <Icon name="warning" /> {text}
        </p>
      ))}
      {url && <iframe ref={frame} title={button} src={url} sandbox={SANDBOX} referrerpolicy="no-referrer" />}
      {(main ?? secondary) && (
        <footer>
          {secondary && <Bottom button={secondary} onClick={() => app.tell('secondary_button_pressed')} />}
          {main && <Bottom button={main} onClick={() => app.tell('main_button_pressed')} />}
        </footer>
      )}
      {popup && <Popup app={app} popup={popup} />}
      {sharing !== undefined && <Share chat={chat} app={app} preparedId={sharing} />}
    </section>
  );
}

function Bottom({
  button: { text, isActive, isBusy, colors },
  onClick,
}: {
  button: BottomButton;
  onClick(): void;
}) {
  return (
    <button dir="auto" style={colors} disabled={!isActive} aria-busy={isBusy} onClick={onClick}>
      {text} {isBusy && <Icon name="clock" />}
    </button>
  );
}

function Popup({
  app,
  popup: { title, message, buttons },
}: {
  app: MiniApp;
  popup: NonNullable<AppView['popup']>;
}) {
  function onClose(answer: string) {
    app.show({ popup: undefined });
    app.tell('popup_closed', answer === '' ? {} : { button_id: buttons[Number(answer)]?.id });
  }
  return (
    <Dialog label={title || 'The Mini App asks'} role="alertdialog" onClose={onClose}>
      {title && <h2 dir="auto">{title}</h2>}
      <p dir="auto">{message}</p>
      <div class="actions">
        {buttons.map(({ text }, index) => (
          <button key={index} class="secondary" value={index} onClick={closeDialog}>
            {text}
          </button>
        ))}
      </div>
    </Dialog>
  );
}

function Share({ chat, app, preparedId }: { chat: ChatModel; app: MiniApp; preparedId: string }) {
  const { client } = chat.host;
  const { bot, user, platform } = chat.target;
  const isSent = useRef(false);
  // Without the groups, the private chat is still offered.
  const { answer } = useAnswer(() => client('listThreads', { bot, platform, user }));
  const groups = answer?.threads.flatMap(({ id, group }) => (group ? { id, title: group.title } : [])) ?? [];
  async function send(form: FormData) {
    await client('sharePrepared', { id: String(form.get('chat')), user, preparedId });
    isSent.current = true;
  }
  function onClose() {
    app.show({ sharing: undefined });
    if (isSent.current) app.tell('prepared_message_sent');
    else app.tell('prepared_message_failed', { error: 'USER_DECLINED' });
  }
  return (
    <FormDialog
      title="Share the message that the bot has prepared"
      verb="Share"
      onSubmit={send}
      onClose={onClose}
    >
      <label>
        In
        <select name="chat">
          {[{ id: chat.state.threadId, title: 'A private chat' }, ...groups].map(({ id, title }) => (
            <option key={id} value={id}>
              {title}
            </option>
          ))}
        </select>
      </label>
    </FormDialog>
  );
}
