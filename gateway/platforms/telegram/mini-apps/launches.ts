import { LRUCache } from 'lru-cache';
import { randomBytes } from 'node:crypto';
import { fail, refuse, ThreadlabError } from '../../../core/errors.ts';
import type { InlineResult } from '../../../core/inline-queries.ts';
import type { Message } from '../../../core/message.ts';
import type { Inbox, Thread } from '../../../core/model.ts';
import { knownCredentials, knownSecrets } from '../../../core/secrets.ts';
import type { Launch, MiniApps, Opening } from '../../shared/mini-apps.ts';
import type { PlatformHost } from '../../shared/wire-platform.ts';
import { profileOf } from '../bot-profile.ts';
import type { OpenMiniApps, Telegram } from '../call.ts';
import { tooOld } from '../open-queries.ts';
import { wireDate, wireUser } from '../wire/parties.ts';
import { findSite, serverOf } from './address.ts';
import { encodeFields, findOwnToken, signInitData } from './init-data.ts';
import { PageServer } from './page-server.ts';
import { share } from './prepared.ts';

const KEPT_LAUNCHES = 1000;
const MAX_DATA_BYTES = 4096;
/** The first with `shareMessage`. */
const VERSION = '8.0';
const UNKNOWN_TOKEN =
  'The bot holds a token that is in none of its variables or files, so initData is signed with the simulator’s, and the bot will reject it. Have it read its token from a variable.';

interface AppButton {
  source: Launch['source'];
  button: string;
  url: string;
}

/** Opens Mini Apps, and takes what they send. One that is open lives in memory, as it does on a phone. */
export class Launches implements MiniApps, OpenMiniApps {
  readonly ownIds = new Map<string, string | undefined>();
  private readonly launches = new LRUCache<string, { launch: Launch; threadId: string }>({
    max: KEPT_LAUNCHES,
  });
  private readonly servers = new Map<string, Promise<PageServer>>();

  constructor(
    private readonly host: PlatformHost,
    private readonly telegram: () => Telegram,
  ) {
    host.core.ledger.events.subscribe(({ type }) => {
      if (type !== 'erased') return;
      for (const [id, { threadId }] of Array.from(this.launches))
        if (!host.core.ledger.state.threads.has(threadId)) this.launches.delete(id);
    });
  }

  close(): void {
    for (const server of this.servers.values()) void server.then((each) => each.close());
  }

  menuLabel(thread: Thread): string | undefined {
    return this.menuOf(thread)?.button;
  }

  async open(thread: Thread, opening: Opening): Promise<Launch> {
    const { host } = this;
    const { threads, speakers, ledger } = host.core;
    speakers.requireMayWrite(thread, thread.user, 'send_messages');
    const { source, button, url } = this.findButton(thread, opening);
    const id = randomBytes(18).toString('base64url');
    const signed = source === 'keyboard' ? { initData: '' } : this.sign(thread, id);
    const launch: Launch = { id, source, button, ...signed };
    ledger.commitAll(
      threads.note(thread, { kind: 'open-app', user: thread.user, messageId: opening.message?.id, button }),
    );
    try {
      const { inlineMode } = host.workspace.bot(thread.bot).telegram;
      launch.url = withParameters(await this.localAddressOf(thread.bot, new URL(url)), {
        ...(launch.initData && { tgWebAppData: launch.initData }),
        tgWebAppVersion: VERSION,
        tgWebAppPlatform: 'weba',
        tgWebAppThemeParams: JSON.stringify(opening.theme ?? {}),
        ...(inlineMode && { tgWebAppBotInline: '1' }),
      });
    } catch (error) {
      // A test can use initData without the page.
      if (!(error instanceof ThreadlabError)) throw error;
      launch.problem = error.problem;
    }
    this.launches.set(id, { launch, threadId: thread.id });
    return launch;
  }

  find(thread: Thread, launchId: string): Launch {
    const open = this.launches.get(launchId);
    return open?.threadId === thread.id
      ? open.launch
      : refuse('That Mini App is not open.', 'Open it again.');
  }

  sendData(
    thread: Thread,
    data: string,
    { launchId = '', button }: { launchId?: string; button?: string },
  ): Message {
    const { threads, speakers, directory } = this.host.core;
    const { user } = thread;
    speakers.requireMayWrite(thread, user, 'send_messages');
    const from = launchId ? this.find(thread, launchId) : this.findButton(thread, { button });
    if (from.source !== 'keyboard') {
      refuse(
        'Telegram ignores sendData from a Mini App that was not opened from a key of the keyboard.',
        'Open it from a KeyboardButton, or have the bot call answerWebAppQuery.',
      );
    }
    if (data === '' || Buffer.byteLength(data) > MAX_DATA_BYTES)
      refuse(`A Mini App sends 1 to ${MAX_DATA_BYTES} bytes.`, 'Send data of that size.');
    const line = {
      text: `${directory.nameOf(user)} sent data from “${from.button}”`,
      service: { kind: 'other' as const },
      native: { fields: { web_app_data: { button_text: from.button, data } } },
    };
    const note = threads.note(thread, { kind: 'app-data', user, button: from.button, data });
    const message = threads.recordService(thread, line, user, note);
    this.end(thread, launchId);
    return message;
  }

  share(thread: Thread, user: string, preparedId?: string): Message {
    return share(this.host.core, thread, user, preparedId);
  }

  /** The bot's answer to a Mini App's query. It is sent in the user's name, and closes the Mini App. */
  answer({ bot }: Inbox, queryId: string, { draft }: InlineResult): Message {
    const { ledger, speakers } = this.host.core;
    const { launch, threadId = '' } = this.launches.get(queryId) ?? {};
    const thread = ledger.state.threads.get(threadId);
    if (!launch?.queryId || thread?.bot !== bot) return tooOld();
    const message = speakers.say(thread, thread.user, { ...draft, isViaBot: true });
    this.end(thread, launch.id);
    return message;
  }

  private end({ id: threadId }: Thread, launchId: string): void {
    if (this.launches.delete(launchId))
      this.host.core.ledger.events.emit({ type: 'app-closed', threadId, launchId });
  }

  private sign(thread: Thread, queryId: string): Pick<Launch, 'initData' | 'queryId' | 'caveat'> {
    const [telegram, { bot }] = [this.telegram(), thread];
    const issued = telegram.settings.of(bot).token;
    const own = findOwnToken(this.host, bot, issued, this.ownIds.get(bot));
    const [user, date] = [
      wireUser(telegram, thread, thread.user),
      wireDate(telegram, telegram.core.clock.now(), bot),
    ];
    const initData = signInitData(own ?? issued, user, queryId, date);
    // The owner's real server would accept it, so its hash is as secret as a password.
    if (own && own !== issued)
      for (const secrets of [knownSecrets, knownCredentials])
        secrets.add(new URLSearchParams(initData).get('hash')!);
    return {
      initData,
      queryId,
      caveat: own ? undefined : UNKNOWN_TOKEN,
    };
  }

  private menuOf({ bot, account, group }: Thread): AppButton | undefined {
    const { [account]: own, '': general } = profileOf(this.telegram(), bot).menuButtons;
    const menu = own && own.type !== 'default' ? own : general;
    return menu?.type === 'web_app' && !group
      ? { source: 'menu', button: menu.text, url: menu.web_app.url }
      : undefined;
  }

  private findButton(thread: Thread, { message, button: label, isMenu }: Opening): AppButton {
    if (thread.group) refuse('A Mini App opens only in a private chat.', 'Open it in one.');
    const source = message ? 'message' : 'keyboard';
    const offered = isMenu ? [] : ((message ? message.buttons : thread.keyboard?.rows) ?? []).flat();
    const all = [
      ...offered.map(({ text, app }): AppButton | undefined =>
        app ? { source, button: text, url: app } : undefined,
      ),
      message ? undefined : this.menuOf(thread),
    ];
    return (
      all.find((each) => each && each.button === (label ?? each.button)) ??
      fail(
        'unknown_button',
        `No button${label ? ` "${label}"` : ''} there opens a Mini App.`,
        'Have the bot offer one first.',
      )
    );
  }

  private async localAddressOf(bot: string, link: URL): Promise<string> {
    const site = await findSite(this.host, bot, link);
    const findServer = () => serverOf(this.host, site);
    findServer();
    const key = JSON.stringify(site);
    if (!this.servers.has(key)) this.servers.set(key, new PageServer(site, findServer).listen());
    return (await this.servers.get(key)!).localize(site.from) + link.href.slice(site.from.length);
  }
}

/** As Telegram's apps add them, after any fragment that the link has. */
function withParameters(url: string, parameters: Record<string, string>): string {
  const [, fragment] = /#(.*)/s.exec(url) ?? [];
  const joint = fragment === undefined ? '#' : /[=?]/.test(fragment) ? '&' : fragment && '?';
  return url + joint + encodeFields(parameters);
}
