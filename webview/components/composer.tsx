import type { TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { cancelReply, editMessage, sendFiles, sendText } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import {
  activeKeyboard,
  foldKeyboard,
  isKeyboardFolded,
  replyTargetIdOf,
  replyTargetOf,
} from '../chat-state.ts';
import { excerptOf } from '../excerpt.ts';
import { openApp } from '../mini-app.ts';
import { loadQuoted } from '../paging.ts';
import { Icon, IconButton } from './icon.tsx';
import { SendMenu } from './send-menu.tsx';
import { useSuggestions } from './suggestions.tsx';

export function Composer({ chat }: { chat: ChatModel }) {
  const { editing, commands, menuApp } = chat.state;
  const [draft, setDraft] = useDraft(chat);
  // An edit has a text of its own, so that the draft is still there afterwards.
  const [revision, setRevision] = useState('');
  useLayoutEffect(() => setRevision(editing && !editing.isTextless ? editing.text : ''), [editing]);
  const text = editing ? revision : draft;
  const suggestions = useSuggestions(chat, editing ? '' : draft, setDraft);
  const textarea = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => chat.focusRequests.subscribe(() => textarea.current?.focus()), [chat]);
  const filePicker = useRef<HTMLInputElement>(null);
  const picksDocuments = useRef(false);

  const original = replyTargetOf(chat.state);
  const subject = editing ?? original;
  const cancel = () => (editing ? chat.set({ editing: undefined }) : cancelReply(chat));
  const [keyboard, isFolded] = [activeKeyboard(chat.state), isKeyboardFolded(chat.state)];
  const hasKeys = Boolean(keyboard?.rows.length);
  const isPrompting = hasKeys ? !isFolded : original && original.id === keyboard?.replyTo;

  async function submit(typed: string) {
    if (editing) {
      const isUnchanged = typed.trim() === (editing.isTextless ? '' : editing.text);
      if (isUnchanged || (await editMessage(chat, editing, typed.trim()))) cancel();
    } else if (typed.trim() !== '') {
      setDraft('');
      await sendText(chat, typed);
    }
  }

  async function attach(files: File[], asDocuments = false) {
    if (files.length === 0) return;
    chat.focusComposer();
    setDraft('');
    await sendFiles(chat, files, draft, asDocuments);
  }

  function pickFiles(asDocuments: boolean) {
    picksDocuments.current = asDocuments;
    filePicker.current?.click();
  }

  function onKeyDown(event: TargetedKeyboardEvent<HTMLTextAreaElement>) {
    // While an input method is composing, the keys are its own.
    if (event.isComposing) return;
    if (suggestions.handleKey(event)) return event.preventDefault();
    if (event.key === 'Escape' && subject) cancel();
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    const typed = event.currentTarget.value;
    if (!editing && typed.trim() !== '') event.currentTarget.value = '';
    void submit(typed);
  }

  return (
    <div class="composer">
      {suggestions.list}
      {subject && (
        <div class="subject">
          <p role="status">
            <strong>
              {editing ? (
                'Editing'
              ) : (
                <>
                  Replying to <bdi>{subject.author}</bdi>
                </>
              )}
            </strong>{' '}
            <bdi>{excerptOf(subject)}</bdi>
          </p>
          <IconButton
            icon="close"
            label={editing ? 'Cancel edit' : 'Cancel reply'}
            onClick={chat.thenFocus(cancel)}
          />
        </div>
      )}
      <div class="entry">
        {menuApp !== undefined && !editing && (
          <IconButton icon="app" label={menuApp} onClick={() => void openApp(chat, { isMenu: true })} />
        )}
        {commands.length > 0 && !editing && (
          <IconButton
            icon="slash"
            label="Commands"
            aria-expanded={suggestions.isMenuOpen}
            onClick={chat.thenFocus(suggestions.toggleMenu)}
          />
        )}
        <textarea
          ref={textarea}
          aria-label="Message"
          placeholder={(isPrompting && keyboard?.placeholder) || 'Message'}
          dir="auto"
          rows={Math.min(8, text.split('\n').length)}
          value={text}
          {...suggestions.inputProps}
          onInput={(event) => (editing ? setRevision : setDraft)(event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => {
            const files = [...(event.clipboardData?.files ?? [])];
            if (files.length === 0 || editing) return;
            event.preventDefault();
            void attach(files);
          }}
        />
        {hasKeys && (
          <IconButton
            icon="keyboard"
            label="Bot keyboard"
            aria-expanded={!isFolded}
            onClick={() => chat.set(foldKeyboard(chat.state, !isFolded))}
          />
        )}
        {!editing && (
          <>
            <SendMenu chat={chat} onSent={chat.focusComposer} onPickFile={() => pickFiles(true)} />
            <IconButton icon="attach" label="Attach a file" onClick={() => pickFiles(false)} />
          </>
        )}
        <input
          ref={filePicker}
          type="file"
          hidden
          multiple
          onChange={({ currentTarget: input }) => {
            void attach([...(input.files ?? [])], picksDocuments.current);
            // Otherwise choosing the same file again would be no change.
            input.value = '';
          }}
        />
        {chat.isBotWorking && (
          <button
            class="secondary"
            title="End the bot’s turn (/stop)"
            data-once
            onClick={() => void chat.stopTurn().then(chat.focusComposer)}
          >
            Stop
          </button>
        )}
        <button
          class="send"
          aria-label="Send"
          title="Send (Enter). Shift+Enter starts a new line."
          onClick={chat.thenFocus(() => submit(text))}
        >
          <Icon name="send" />
        </button>
      </div>
    </div>
  );
}

/** The unsent text, which a button may fill in. The host keeps it, and the message that it replies to. */
function useDraft(chat: ChatModel) {
  const { host, target } = chat;
  const { thread, replyTo, quoted, shown } = chat.state;
  const wanted = replyTargetIdOf(chat.state);
  const readText = () => host.readDraft(target).text ?? '';
  const [text, showText] = useState(readText);
  // The host is told at once, since the outbox may add to the draft before the next render.
  function setText(changed: string) {
    host.saveDraft(target, { text: changed });
    showText(changed);
  }
  useLayoutEffect(() => chat.outbox.returns.subscribe(() => showText(readText())), [chat]);
  useLayoutEffect(() => {
    if (!thread) return;
    host.saveDraft(target, { reply: { threadId: thread.id, messageId: replyTo } });
    if (wanted !== undefined && !replyTargetOf(chat.state)) void loadQuoted(chat, wanted);
  }, [chat, thread?.id, replyTo, wanted, quoted, shown]);
  useLayoutEffect(
    () =>
      chat.prefills.subscribe((prefill) => {
        chat.set({ editing: undefined });
        setText(prefill);
        chat.focusComposer();
      }),
    [chat],
  );
  return [text, setText] as const;
}
