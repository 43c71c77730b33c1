import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { askInline, chooseInline, sendText } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';

const TYPING_PAUSE_MS = 250;

interface Offer {
  label: string;
  options: { title: string; description?: string; choose(): void }[];
  /** Why there are no options. */
  note?: string;
}

export const inlinePrefix = ({ botUsername, target }: ChatModel) => `@${botUsername ?? target.bot} `;

/** What follows the bot's username, in any letter case, or its name in the config. */
function inlineQueryIn(chat: ChatModel, text: string): string | undefined {
  const prefix = [inlinePrefix(chat), `@${chat.target.bot} `].find((each) =>
    text.toLowerCase().startsWith(each.toLowerCase()),
  );
  return prefix && text.slice(prefix.length);
}

/** The list above the composer: the bot's commands after "/", and its inline results after "@". */
export function useSuggestions(chat: ChatModel, text: string, setText: (text: string) => void) {
  const listId = useId();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const [dismissedAt, setDismissedAt] = useState<string>();
  /** None at first, so that Enter sends exactly what was typed. */
  const [active, setActive] = useState(-1);
  const query = inlineQueryIn(chat, text);

  useLayoutEffect(() => {
    setActive(-1);
    setMenuOpen(false);
    setDismissedAt(undefined);
  }, [text]);
  useEffect(() => {
    const timer = query === undefined ? undefined : setTimeout(() => askInline(chat, query), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [chat, query, chat.state.speaker, chat.state.topicId, chat.state.threadId]);

  function findOffer(): Offer | undefined {
    if (isMenuOpen) return commandOffer(chat, '', () => setMenuOpen(false));
    if (text === dismissedAt) return undefined;
    if (query !== undefined) return inlineOffer(chat, query, () => setText(''));
    if (text.startsWith('@') && inlinePrefix(chat).toLowerCase().startsWith(text.toLowerCase())) {
      const choose = () => setText(inlinePrefix(chat));
      const option = { title: inlinePrefix(chat), description: 'Start an inline query', choose };
      return { label: 'Inline mode', options: [option] };
    }
    return text.startsWith('/') ? commandOffer(chat, text.slice(1), () => setText('')) : undefined;
  }
  const offer = findOffer();
  const options = offer?.options ?? [];

  /** Says whether the key was for the list. */
  function handleKey({ key, shiftKey }: KeyboardEvent): boolean {
    if (!offer || shiftKey) return false;
    if (key === 'Escape') {
      setMenuOpen(false);
      setDismissedAt(text);
    } else if (key === 'ArrowDown' && options.length > 0) setActive((active + 1) % options.length);
    else if (key === 'ArrowUp' && options.length > 0) setActive((active > 0 ? active : options.length) - 1);
    else if (key === 'Enter' && options[active]) options[active].choose();
    else return false;
    return true;
  }

  return {
    list: offer && <SuggestionList id={listId} offer={offer} active={active} />,
    inputProps: {
      'aria-autocomplete': 'list' as const,
      'aria-controls': options.length > 0 ? listId : undefined,
      'aria-activedescendant': options[active] && `${listId}-${active}`,
    },
    handleKey,
    isMenuOpen,
    toggleMenu() {
      setActive(-1);
      setMenuOpen(!isMenuOpen);
    },
  };
}

function commandOffer(chat: ChatModel, typed: string, onChosen: () => void): Offer | undefined {
  const options = chat.state.commands
    .filter(({ command }) => command.startsWith(typed.toLowerCase()))
    .map(({ command, description }) => ({
      title: `/${command}`,
      description,
      choose() {
        onChosen();
        void sendText(chat, `/${command}`);
      },
    }));
  return options.length > 0 ? { label: 'Commands', options } : undefined;
}

function inlineOffer(chat: ChatModel, query: string, onChosen: () => void): Offer {
  const label = 'Inline results';
  const { inline } = chat.state;
  const { id: queryId, results, problem } = inline?.query === query ? inline : {};
  if (problem) return { label, options: [], note: `${problem.message} ${problem.fix}` };
  if (!queryId || !results) return { label, options: [], note: `Waiting for ${chat.target.bot}…` };
  const options = results.map(({ id, title, description }) => ({
    title,
    description,
    choose() {
      onChosen();
      void chooseInline(chat, queryId, id);
    },
  }));
  return { label, options, note: options.length > 0 ? undefined : 'No results.' };
}

function SuggestionList({ id, offer, active }: { id: string; offer: Offer; active: number }) {
  const { label, options, note } = offer;
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => void list.current?.children[active]?.scrollIntoView({ block: 'nearest' }), [active]);
  if (note) {
    return (
      <p class="suggestions" role="status">
        {note}
      </p>
    );
  }
  return (
    // The focus stays in the composer, even on a click.
    <ul
      ref={list}
      id={id}
      class="suggestions"
      role="listbox"
      aria-label={label}
      onMouseDown={(event) => event.preventDefault()}
    >
      {options.map(({ title, description, choose }, index) => (
        <li key={index} id={`${id}-${index}`} role="option" aria-selected={index === active} onClick={choose}>
          <bdi>{title}</bdi> <small>{description}</small>
        </li>
      ))}
    </ul>
  );
}
