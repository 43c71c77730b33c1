import { render } from 'preact';
import type { StreamEvent } from '../gateway/api/client.ts';
import { ThreadlabError } from '../gateway/core/errors.ts';
import { Emitter } from '../gateway/core/events.ts';
import { ChatModel } from './chat-model.ts';
import { Chat } from './components/chat.tsx';
import { RecordingView } from './components/recording.tsx';
import type { Host } from './host.ts';
import { reveal } from './paging.ts';
import type { PanelState, ToExtension, ToPanel } from './protocol.ts';

export interface EditorApi {
  postMessage(message: ToExtension): void;
  getState(): PanelState | undefined;
  setState(state: PanelState): void;
}

export function startInEditor(root: HTMLElement, editor: EditorApi): void {
  const post = editor.postMessage.bind(editor);
  const save = (changed: PanelState) => editor.setState({ ...editor.getState(), ...changed });
  const events = new Emitter<StreamEvent>();
  const calls = new Map<number, (answer: ToPanel & { type: 'answer' }) => void>();
  let lastCallId = 0;

  const host: Host = {
    client: (operation, input) =>
      new Promise((resolve, reject) => {
        calls.set(++lastCallId, ({ output, problem }) =>
          problem ? reject(new ThreadlabError(problem)) : resolve(output as never),
        );
        post({ type: 'call', id: lastCallId, operation, input });
      }),
    subscribe: (listener) => events.subscribe(listener),
    rememberThread: (_target, threadId) => {
      save({ threadId });
      post({ type: 'remember', threadId });
    },
    readDraft: () => editor.getState()?.unsent ?? {},
    saveDraft: (target, changed) => save({ unsent: { ...host.readDraft(target), ...changed } }),
    saveFile: async (fileId, name) => post({ type: 'save', fileId, name }),
    runInEditor: (action) => post({ type: 'action', action }),
    inspect: (threadId, messageId) => post({ type: 'inspect', threadId, messageId }),
    saveScenario: (threadId) => post({ type: 'saveScenario', threadId }),
    markSeen: (threadId, messageId) => post({ type: 'seen', threadId, messageId }),
  };

  let chat: ChatModel | undefined;
  addEventListener('message', ({ data: message, origin }: MessageEvent<ToPanel>) => {
    if (origin !== location.origin) return;
    if (message.type === 'event') events.emit(message.event);
    // The user may have moved on while the page loaded, and taking the focus would close their palette.
    if (message.type === 'focus' && document.hasFocus()) chat?.focusComposer();
    if (message.type === 'answer') {
      calls.get(message.id)?.(message);
      calls.delete(message.id);
    }
    if (message.type === 'reveal' && chat) void reveal(chat, message.threadId, message.messageId);
    if (message.type === 'recording') {
      save({ recording: message.recording });
      render(<RecordingView recording={message.recording} />, root);
    }
    if (message.type === 'open') {
      save({ target: message.target, folder: message.folder });
      chat ??= new ChatModel(host, message.target);
      render(<Chat chat={chat} />, root);
      void (message.isFresh ? chat.newChat() : chat.open(message.threadId));
    }
  });
  // Coming back to the tab should be enough to type.
  addEventListener('focus', () => document.activeElement === document.body && chat?.focusComposer());
  post({ type: 'ready' });
}
