import * as vscode from 'vscode';
import { recordingOf } from '../../gateway/runners/report/recording.ts';
import { chatUrlOf } from '../../gateway/api/client.ts';
import type { UserInfo } from '../../gateway/api/schemas.ts';
import type { KeptDocuments, KeptRow } from '../bot-store/documents.ts';
import type { ChatPanels } from '../chat-panels.ts';
import type { BotDebugger } from '../debug/bot-debugger.ts';
import { showError } from '../notifications.ts';
import type { Outputs } from '../outputs.ts';
import type { Project } from '../project.ts';
import type { Projects } from '../projects.ts';
import type { FindingArgument, Findings } from '../testing/findings.ts';
import type { MapLink, MapPanels } from '../testing/map-panels.ts';
import type { CallDocuments } from '../traffic/documents.ts';
import type { CallRow, TrafficView } from '../traffic/view.ts';
import { transcriptUri, type TranscriptDocuments } from '../transcript-documents.ts';
import { allowHosts } from './allow-hosts.ts';
import { answerBot } from './answer.ts';
import { chooseBot, chooseProject, chooseTarget, chooseUser, confirm } from './choices.ts';
import { tryDemo } from './demo.ts';
import { clearFaults, injectFault, redeliver, setBlocked } from './faults.ts';
import { hintFrom, outsideGroup, type Hint } from './hint.ts';
import { createGroup } from './new-group.ts';
import { saveChatAsScenario, saveFindingAsScenario } from './scenarios.ts';
import { searchHistory } from './search.ts';
import { setUpWorkspace } from './set-up.ts';
import { advanceTime, simulateOffline, simulateRestart } from './simulate.ts';
import { stubCall } from './stub-call.ts';
import { revealCallInChat, showChatTraffic } from './traffic.ts';
import { clearTranscript, eraseUser, exportTranscript, filterTranscript } from './transcripts.ts';
import { addUser, removeUser, renameUser } from './users.ts';

export interface Parts {
  projects: Projects;
  panels: ChatPanels;
  outputs: Outputs;
  documents: TranscriptDocuments;
  kept: KeptDocuments;
  traffic: TrafficView;
  calls: CallDocuments;
  debugging: BotDebugger;
  findings: Findings;
  maps: MapPanels;
}

type Command = (argument: never) => unknown;
type ProjectCommand = (project: Project, hint: Hint) => unknown;

export function registerCommands(parts: Parts): vscode.Disposable[] {
  return Object.entries(commandsOf(parts)).map(([name, run]) =>
    vscode.commands.registerCommand(`threadlab.${name}`, async (argument: never) => {
      try {
        await run(argument);
      } catch (error) {
        showError(error);
      }
    }),
  );
}

function commandsOf(parts: Parts): Record<string, Command> {
  const { projects, panels, outputs, documents, traffic, calls, debugging, findings, maps, kept } = parts;
  const whatIsInView = () => hintFrom(vscode.window.activeTextEditor?.document.uri) ?? panels.inView?.subject;
  const nothing = () => undefined;

  /** Without an argument, a command acts on the transcript or the chat in view. */
  const inProject = (run: ProjectCommand, fallback: () => Hint | undefined = whatIsInView): Command => {
    return async (argument) => {
      const hint = hintFrom(argument) ?? fallback() ?? {};
      const project = await chooseProject(projects, hint);
      try {
        await run(project, hint);
      } catch (error) {
        showError(error, project.folder);
      }
    };
  };
  const connected = (run: ProjectCommand, fallback?: () => undefined) =>
    inProject(async (project, hint) => {
      await project.link.start();
      await project.overview.refresh();
      await run(project, hint);
    }, fallback);
  const forBot = (run: (project: Project, name: string) => unknown) =>
    connected(async (project, hint) => run(project, (await chooseBot(project.overview, hint)).name));
  const forUser = (run: (project: Project, user: UserInfo) => unknown) =>
    connected(async (project, hint) =>
      run(project, await chooseUser('Which user?', project.overview.users, outsideGroup(hint))),
    );
  const opening = (how: 'open' | 'openToSide') =>
    inProject(async (project, hint) => {
      const { threadId, messageId } = hint;
      await project.link.start();
      // A thread leaves nothing to choose, so its tab opens at once, even while the gateway does not answer.
      if (!threadId) await project.overview.refresh();
      panels[how](project, await chooseTarget(project.overview, hint), { threadId, messageId });
    }, nothing);

  return {
    setUp: () => setUpWorkspace(projects),
    tryDemo: () => tryDemo(projects, panels),
    closeDemo: () => projects.setDemoOpen(false),
    startGateway: inProject(({ link }) => link.revive()),
    openConfig: inProject((project, { line }) => project.openConfig(line)),
    showLog: () => outputs.gateway.show(),

    openChat: opening('open'),
    openChatToSide: opening('openToSide'),
    newChat: connected(async (project, hint) =>
      panels.open(project, await chooseTarget(project.overview, outsideGroup(hint)), { isFresh: true }),
    ),
    newGroup: connected(async (project, hint) => panels.open(project, await createGroup(project, hint))),
    searchHistory: () => searchHistory(projects.all, panels),
    openInBrowser: connected(
      ({ link }) => link.address && vscode.env.openExternal(vscode.Uri.parse(chatUrlOf(link.address))),
    ),

    startBot: forBot(({ client }, name) => client('startBot', { name })),
    debugBot: forBot((project, name) => debugging.start(project, name)),
    stopBot: forBot((project, name) =>
      Promise.all([debugging.stop(project, name), project.client('stopBot', { name })]),
    ),
    answerBot: forBot(answerBot),
    allowHosts: (request: { bot: string; hosts: string[] }) =>
      connected((project) => allowHosts(project, request.bot, request.hosts))(request as never),
    showOutput: forBot((project, name) => outputs.bot(project, name).show()),
    resetFiles: connected(async ({ client, written }) => {
      await confirm(
        'Throw away all that the bots have written?',
        'They start again from your own files, which stay as they are. A bot that is running is restarted.',
        'Reset',
      );
      await client('resetCopy', {}).finally(() => written.read());
    }),

    simulateRestart: connected(simulateRestart),
    simulateOffline: connected((project, hint) => simulateOffline(project, panels, hint)),
    advanceTime: connected(advanceTime),
    injectFault: connected(injectFault),
    clearFaults: connected(clearFaults),
    blockBot: connected((project, hint) => setBlocked(project, hint, true)),
    unblockBot: connected((project, hint) => setBlocked(project, hint, false)),
    redeliver: connected(redeliver),

    showChatTraffic: connected((project, hint) => showChatTraffic(traffic, project, hint)),
    showAllTraffic: () => traffic.narrow({ thread: undefined }),
    showErrorsOnly: () => traffic.narrow({ errors: true }),
    showSuccessesToo: () => traffic.narrow({ errors: undefined }),
    openCall: (row?: CallRow) => row && calls.showCall(row.project, row.call),
    stubCall: (row?: CallRow) => row && stubCall(row),
    revealCall: (row?: CallRow) => row && revealCallInChat(panels, row),
    inspectMessage: inProject(
      (project, { threadId, messageId }) =>
        threadId && messageId && calls.showMessage(project, threadId, messageId),
    ),

    saveScenario: connected(saveChatAsScenario),
    openFinding: async (test: FindingArgument) =>
      panels.openRecording(recordingOf(await findings.choose(test))),
    saveFinding: async (test: FindingArgument) => saveFindingAsScenario(await findings.choose(test)),
    showMap: () => maps.choose(),
    followMapLink: (link: MapLink) => maps.follow(link),

    addUser: connected(addUser),
    renameUser: connected(renameUser),
    removeUser: connected(removeUser),
    showTranscript: forUser((project, { key }) => documents.show(transcriptUri(project, key))),
    showKeptTranscript: (row?: KeptRow) => row && kept.show(row),
    readStore: forBot(({ stores }, name) => stores.read(name)),
    filterTranscript: forUser((project, user) => filterTranscript(documents, project, user)),
    exportTranscript: forUser((project, user) => exportTranscript(documents, project, user)),
    clearTranscript: forUser(clearTranscript),
    eraseUser: forUser(eraseUser),
  };
}
