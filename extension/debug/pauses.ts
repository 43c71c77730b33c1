import * as vscode from 'vscode';

const LEAVING_REQUESTS = ['disconnect', 'terminate', 'restart'];

interface DebugMessage {
  command?: string;
  event?: string;
}

/**
 * The processes of one debug session that stand at a breakpoint. Node resumes a process when its debugger leaves,
 * so each is frozen before the request to leave reaches the debugger, and then killed.
 */
export class Pauses implements vscode.DebugAdapterTrackerFactory {
  /** A step counts as part of the pause. */
  private readonly paused = new Set<vscode.DebugSession>();
  private readonly pids = new WeakMap<vscode.DebugSession, number>();

  constructor(
    private readonly isRoot: (session: vscode.DebugSession) => boolean,
    /** Tells whoever runs the frozen processes, so that their death is not taken for a crash. */
    private readonly beforeKill: () => unknown,
  ) {}

  createDebugAdapterTracker(session: vscode.DebugSession): vscode.DebugAdapterTracker | undefined {
    if (!lineOf(session).some(this.isRoot)) return undefined;
    // The session of a Python process is told its pid.
    if (session.configuration.pid > 0) this.pids.set(session, session.configuration.pid);
    let hasEnded = false;
    return {
      onDidSendMessage: ({ event }: DebugMessage) => {
        if (event === 'stopped') void this.onPause(session);
        if (event !== 'terminated') return;
        hasEnded = true;
        this.paused.delete(session);
      },
      onWillReceiveMessage: ({ command = '' }: DebugMessage) => {
        if (command === 'continue') this.paused.delete(session);
        // The editor also takes leave of each process that has ended by itself.
        if (hasEnded || !LEAVING_REQUESTS.includes(command)) return;
        if ([...this.paused].some((other) => lineOf(other).includes(session))) void this.halt();
      },
    };
  }

  /** The paused processes run no further from the moment of this call. */
  async halt(): Promise<void> {
    const pids = this.takePaused();
    if (pids.length === 0) return;
    // Windows cannot freeze a process.
    signal(pids, process.platform === 'win32' ? 'SIGKILL' : 'SIGSTOP');
    await Promise.allSettled([this.beforeKill()]);
    signal(pids, 'SIGKILL');
  }

  /** For a stop that is under way, which a paused process would only hold up. */
  kill(): void {
    signal(this.takePaused(), 'SIGKILL');
  }

  private takePaused(): number[] {
    const pids = [...this.paused].flatMap((session) => this.pids.get(session) ?? []);
    this.paused.clear();
    return pids;
  }

  private async onPause(session: vscode.DebugSession): Promise<void> {
    this.paused.add(session);
    if (this.pids.has(session)) return;
    const [answer] = await Promise.allSettled([
      session.customRequest('evaluate', { expression: 'process.pid', context: 'watch' }),
    ]);
    const pid = answer.status === 'fulfilled' ? Number(answer.value.result) : 0;
    if (pid > 0) this.pids.set(session, pid);
  }
}

/** A session and its ancestors. */
export const lineOf = (session?: vscode.DebugSession): vscode.DebugSession[] =>
  session ? [session, ...lineOf(session.parentSession)] : [];

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // The process is already gone.
    }
  }
}
