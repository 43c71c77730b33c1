import { render } from 'preact';
import { createClient, followEvents, type StreamEvent } from '../gateway/api/client.ts';
import { Overview } from '../gateway/api/overview.ts';
import type { Problem } from '../gateway/core/errors.ts';
import { Emitter } from '../gateway/core/events.ts';
import { ChatModel } from './chat-model.ts';
import { targetKey, targetOf, type ChatTarget } from './chat-target.ts';
import { ProblemBanner } from './components/banners.tsx';
import { Chat } from './components/chat.tsx';
import { Picker } from './components/picker.tsx';
import { download, readBlob } from './files.ts';
import type { Host } from './host.ts';

const NO_BOTS = { message: 'There are no bots.', fix: 'Add one to threadlab.json.' };

const draftKey = (target: ChatTarget) => `draft ${targetKey(target)}`;

export function startInBrowser(root: HTMLElement): void {
  const address = { url: location.origin, token: takeToken() };
  const events = new Emitter<StreamEvent>();
  const host: Host = {
    client: createClient(address),
    subscribe: (listener) => events.subscribe(listener),
    rememberThread: (target, threadId) => localStorage.setItem(targetKey(target), threadId),
    readDraft: (target) => JSON.parse(sessionStorage.getItem(draftKey(target)) ?? '{}'),
    saveDraft: (target, changed) =>
      sessionStorage.setItem(draftKey(target), JSON.stringify({ ...host.readDraft(target), ...changed })),
    saveFile: async (fileId, name) => download(await readBlob(host.client, fileId), name),
  };
  const overview = new Overview(host.client);
  let chat: ChatModel | undefined;
  /** The chat in view, and those that are still sending. Coming back to one of them keeps its messages in order. */
  const chats = new Map<string, ChatModel>();

  function pick(target: ChatTarget): void {
    for (const [key, other] of chats) {
      if (other.outbox.entries.length > 0) continue;
      other.dispose();
      chats.delete(key);
    }
    chat = chats.get(targetKey(target)) ?? open(target);
    sessionStorage.setItem('target', targetKey(target));
    draw();
  }

  function open(target: ChatTarget): ChatModel {
    const opened = new ChatModel(host, target);
    chats.set(targetKey(target), opened);
    opened.changes.subscribe(() => draw());
    void opened.open(localStorage.getItem(targetKey(target)) ?? undefined);
    return opened;
  }

  function draw(problem?: Omit<Problem, 'code'>): void {
    render(
      chat ? (
        <>
          <Picker chat={chat} overview={overview} onPick={pick} />
          {overview.configProblem && <ProblemBanner problem={overview.configProblem} />}
          <Chat key={targetKey(chat.target)} chat={chat} />
        </>
      ) : (
        <ProblemBanner problem={problem ?? NO_BOTS} />
      ),
      root,
    );
  }

  overview.changes.subscribe(() => {
    const isListed = overview.bots.some(({ name }) => name === chat?.target.bot);
    const target = isListed ? undefined : firstTarget(overview);
    if (!target) return draw();
    pick(target);
    return chat?.focusComposer();
  });
  followEvents(address, (event) => {
    if (event.type === 'disconnected') draw(event.problem);
    events.emit(event);
    void overview.onEvent(event);
  });
  // Pasting an address with another token changes only the fragment, which loads nothing.
  addEventListener('hashchange', () => location.reload());
}

/** Moves the token out of the address bar, and so out of history and screenshots. */
function takeToken(): string {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) sessionStorage.setItem('token', token);
  history.replaceState(null, '', location.pathname);
  return sessionStorage.getItem('token') ?? '';
}

function firstTarget({ bots, users, threads }: Overview): ChatTarget | undefined {
  const targets = bots.flatMap(({ name, platforms }) =>
    platforms.flatMap((platform) => users.map(({ key }) => ({ bot: name, platform, user: key }))),
  );
  const last = sessionStorage.getItem('target');
  const groups = threads.filter(({ group, bot }) => group && bots.some(({ name }) => name === bot));
  return [...targets, ...groups.map(targetOf)].find((target) => targetKey(target) === last) ?? targets[0];
}
