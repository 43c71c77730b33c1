import type { Client } from '../../gateway/api/client.ts';
import { Overview } from '../../gateway/api/overview.ts';
import type { CheckSubject } from '../../gateway/api/runners.ts';
import { problemOf, type Problem } from '../../gateway/core/errors.ts';
import { Emitter } from '../../gateway/core/events.ts';
import type { Inbox, Thread } from '../../gateway/core/model.ts';
import { ChatModel } from '../chat-model.ts';
import { targetKey, targetOf, type ChatTarget } from '../chat-target.ts';
import type { Host } from '../host.ts';
import { reveal } from '../paging.ts';
import { ThreadCounts } from '../thread-counts.ts';
import type { Connection } from './connection.ts';
import { hostOf, memory, rememberedThread, saveScenario } from './host.ts';
import { fragmentOf, keyOf, panesIn, type Pane } from './panes.ts';

const RETRY_MS = 1000;

export interface Placing {
  /** It takes the other side, in place of the active one. */
  isBeside?: boolean;
}

interface Opening extends Placing {
  threadId?: string;
  /** The message to scroll to. */
  messageId?: number;
}

export interface WorkbenchState {
  /** One, or two side by side. There is none until the bots are known. */
  panes: Pane[];
  activeIndex: number;
  /** A new value moves the focus into the active pane. */
  focusRequest?: object;
  isLoaded: boolean;
  /** Why the gateway cannot be read. */
  gatewayProblem?: Problem;
  actionProblem?: Problem;
  /** On a narrow window, where the sidebar covers the panes. */
  isDrawerOpen: boolean;
}

/** The browser's page: what is open, kept in step with the gateway. */
export class Workbench {
  readonly changes = new Emitter<void>();
  readonly client: Client;
  readonly host: Host;
  readonly overview: Overview;
  readonly counts: ThreadCounts;
  state: WorkbenchState = { panes: [], activeIndex: 0, isLoaded: false, isDrawerOpen: false };
  /** The chat that was active last. The inspector and the sidebar's actions are about it. */
  chat?: ChatModel;
  /** Those in view, and those that are still sending. Coming back to one of them keeps its messages in order. */
  private readonly chats = new Map<string, ChatModel>();

  constructor(connection: Connection) {
    this.client = connection.client;
    this.overview = new Overview(this.client);
    this.counts = new ThreadCounts(this, memory, 'seen');
    this.host = hostOf(connection, {
      markSeen: (threadId, messageId) => this.counts.markSeen(threadId, messageId),
      saveScenario: (id) => void this.attempt(() => this.saveScenario(id)),
    });
    this.counts.changes.subscribe(() => this.changes.emit());
    this.overview.changes.subscribe(() => this.onOverview());
    let retry: ReturnType<typeof setTimeout> | undefined;
    this.overview.failures.subscribe((problem) => {
      this.set({ gatewayProblem: problem });
      // An idle gateway sends no event that would ask again.
      clearTimeout(retry);
      retry = setTimeout(() => void this.overview.onEvent({ type: 'resync' }), RETRY_MS);
    });
    connection.events.subscribe((event) => {
      if (event.type === 'disconnected') this.set({ gatewayProblem: event.problem });
      void this.overview.onEvent(event);
    });
  }

  /** The bot and platform that a user's row leads to. */
  get inbox(): Inbox | undefined {
    const pane = this.state.panes[this.state.activeIndex];
    const { bot, platform } = (pane?.kind === 'check' ? pane : this.chat?.target) ?? {};
    return bot === undefined || platform === undefined ? undefined : { bot, platform };
  }

  set(changed: Partial<WorkbenchState>): void {
    this.state = { ...this.state, ...changed };
    this.changes.emit();
  }

  chatOf(target: ChatTarget): ChatModel | undefined {
    return this.chats.get(targetKey(target));
  }

  /** The chats on the screen. */
  get shownChats(): ChatModel[] {
    return this.state.panes.flatMap((pane) => (pane.kind === 'chat' && this.chatOf(pane)) || []);
  }

  isShown(pane: Pane): boolean {
    return this.state.panes.some((each) => keyOf(each) === keyOf(pane));
  }

  isActive(pane: Pane): boolean {
    return keyOf(this.state.panes[this.state.activeIndex]!) === keyOf(pane);
  }

  /** What is open already stays where it is. */
  show(pane: Pane, { isBeside }: Placing = {}): void {
    const { panes, activeIndex } = this.state;
    const found = panes.findIndex((each) => keyOf(each) === keyOf(pane));
    const index = found >= 0 ? found : isBeside && panes.length > 0 ? 1 - activeIndex : activeIndex;
    this.arrange(panes.toSpliced(index, 1, pane), index);
    this.set({ focusRequest: {}, isDrawerOpen: false });
  }

  openChat(target: ChatTarget, { threadId, messageId, ...placing }: Opening = {}): void {
    const open = this.chatOf(target);
    const chat = open ?? this.createChat(target, threadId);
    this.show({ kind: 'chat', ...target }, placing);
    if (threadId === undefined) return;
    if (messageId !== undefined) void reveal(chat, threadId, messageId);
    else if (open && open.state.threadId !== threadId) void chat.open(threadId);
  }

  openThread(thread: Thread, opening: Omit<Opening, 'threadId'> = {}): void {
    this.openChat(targetOf(thread), { ...opening, threadId: thread.id });
  }

  /** Keeps the user, if they can chat. */
  openInbox(inbox: Inbox, placing?: Placing): void {
    const users = this.overview.users.filter(({ isConfigured }) => isConfigured);
    const user = users.find(({ key }) => key === this.chat?.target.user) ?? users[0];
    if (user) this.openChat({ ...inbox, user: user.key }, placing);
  }

  activate(index: number): void {
    if (index !== this.state.activeIndex) this.arrange(this.state.panes, index);
  }

  close(index: number): void {
    this.arrange(this.state.panes.toSpliced(index, 1), 0);
    this.set({ focusRequest: {} });
  }

  runCheck({ bot, platform }: CheckSubject): Promise<void> {
    return this.attempt(async () => {
      await this.client('startCheck', { bot, platform });
      this.show({ kind: 'check', bot, platform });
    });
  }

  /** Runs something that the user asked for, and shows why if it fails. */
  async attempt(action: () => Promise<unknown>): Promise<void> {
    this.set({ actionProblem: undefined });
    await action().catch((error: unknown) => this.set({ actionProblem: problemOf(error) }));
  }

  private async saveScenario(id: string): Promise<void> {
    const { bot, user } = this.chat!.target;
    saveScenario((await this.client('exportThread', { id })).scenario, `${bot} ${user}`);
  }

  private onOverview(): void {
    const { panes, isLoaded } = this.state;
    this.set({ isLoaded: true, gatewayProblem: undefined });
    const kept = (isLoaded ? panes : panesIn(location.hash)).filter((pane) => this.exists(pane));
    if (kept.length > 0 && kept.length === panes.length) return;
    if (this.chat && !this.exists({ kind: 'chat', ...this.chat.target })) this.chat = undefined;
    const first = this.firstTarget();
    if (first) this.chat ??= this.chatOf(first) ?? this.createChat(first);
    this.arrange(kept.length > 0 || !first ? kept : [{ kind: 'chat', ...first }], 0);
    if (this.state.panes.length > 0) this.set({ focusRequest: {} });
  }

  /** A chat that holds messages stays readable after its bot has left the config. */
  private exists(pane: Pane): boolean {
    if (!('bot' in pane)) return true;
    const { bots, threads } = this.overview;
    return (
      bots.some(({ name, platforms }) => name === pane.bot && platforms.includes(pane.platform)) ||
      (pane.kind === 'chat' && threads.some((thread) => targetKey(targetOf(thread)) === targetKey(pane)))
    );
  }

  private firstTarget(): ChatTarget | undefined {
    const [[bot], [user]] = [this.overview.bots, this.overview.users];
    const platform = bot?.platforms[0];
    return bot && platform && user && { bot: bot.name, platform, user: user.key };
  }

  private arrange(panes: Pane[], activeIndex: number): void {
    const inView = panes.map((pane) => {
      if (pane.kind !== 'chat') return undefined;
      const { kind: _, ...target } = pane;
      return this.chatOf(target) ?? this.createChat(target);
    });
    this.chat = inView[activeIndex] ?? inView.find(Boolean) ?? this.chat;
    for (const [key, chat] of this.chats) {
      if (inView.includes(chat) || chat === this.chat || chat.outbox.entries.length > 0) continue;
      chat.dispose();
      this.chats.delete(key);
    }
    const fragment = fragmentOf(panes);
    if (fragment !== location.hash) history.replaceState(null, '', fragment);
    this.set({ panes, activeIndex });
  }

  private createChat(target: ChatTarget, threadId = rememberedThread(target)): ChatModel {
    const chat = new ChatModel(this.host, target);
    this.chats.set(targetKey(target), chat);
    let shownId: string | undefined;
    // The sidebar and the inspector follow a chat into another thread.
    chat.changes.subscribe(() => {
      if (shownId !== chat.state.threadId) this.changes.emit();
      shownId = chat.state.threadId;
    });
    void chat.open(threadId);
    return chat;
  }
}
