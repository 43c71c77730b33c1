import { pressKey } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { activeKeyboard, isKeyboardFolded } from '../chat-state.ts';
import { openApp } from '../mini-app.ts';

export function ReplyKeyboard({ chat }: { chat: ChatModel }) {
  const keyboard = activeKeyboard(chat.state);
  if (!keyboard?.rows.length || isKeyboardFolded(chat.state)) return null;
  return (
    <div class="keys reply-keyboard" role="group" aria-label="Keyboard">
      {keyboard.rows.map((row, rowIndex) => (
        <div key={rowIndex}>
          {row.map((key, index) => (
            <button
              key={index}
              class="secondary"
              dir="auto"
              data-once={keyboard.isOneTime || undefined}
              onClick={() => {
                void (key.app ? openApp(chat, { button: key.text }) : pressKey(chat, key));
                if (keyboard.isOneTime) chat.focusComposer();
              }}
            >
              {key.text}
            </button>
          ))}
        </div>
      ))}
    </div>
  );
}
