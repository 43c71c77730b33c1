import type { Input } from '../gateway/api/operations.ts';
import { Emitter } from '../gateway/core/events.ts';
import { invoiceLinkTo } from '../gateway/core/paying.ts';
import type { Launch } from '../gateway/platforms/shared/mini-apps.ts';
import type { ChatModel } from './chat-model.ts';
import { openInvoice } from './paying.ts';

// The chat's side of Telegram's Mini App protocol: https://core.telegram.org/api/web-events

type Data = Record<string, unknown>;

export interface BottomButton {
  text: string;
  isActive: boolean;
  isBusy: boolean;
  colors: { background?: string; color?: string };
}

/** What the page has asked the chat to show around it. */
export interface AppView {
  main?: BottomButton;
  secondary?: BottomButton;
  hasBack?: boolean;
  hasSettings?: boolean;
  popup?: { title: string; message: string; buttons: { id: string; text: string }[] };
  /** The prepared message that the user is asked to share. */
  sharing?: string;
  /** The last thing that it asked for in vain. */
  notice?: string;
}

/** These need no answer, and change nothing that is shown here. */
const IGNORED =
  /^(iframe_\w+|web_app_(ready|expand|trigger_haptic_feedback|set_\w+_color|setup_(closing|swipe)_behavior|toggle_orientation_lock|hide_keyboard))$/;
const NO_INSETS = { top: 0, bottom: 0, left: 0, right: 0 };
const POPUP_LABELS = new Map([
  ['ok', 'OK'],
  ['close', 'Close'],
  ['cancel', 'Cancel'],
]);
const INVOICE_STATUSES = {
  paid: 'paid',
  refused: 'failed',
  unanswered: 'failed',
  shipping: 'cancelled',
  choosing: 'cancelled',
  canceled: 'cancelled',
  checkout: 'pending',
};

/** Telegram's name for each of the chat's colours. */
const THEME = {
  background: 'bg_color header_bg_color section_bg_color bottom_bar_bg_color',
  surface: 'secondary_bg_color',
  foreground: 'text_color',
  muted: 'hint_color subtitle_text_color section_header_text_color',
  line: 'section_separator_color',
  link: 'link_color accent_text_color',
  accent: 'button_color',
  'on-accent': 'button_text_color',
  error: 'destructive_text_color',
};

/** SDKs take only #rrggbb, so each colour is painted and read back. */
function readTheme(): Record<string, string> {
  const probe = document.body.appendChild(document.createElement('span'));
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!;
  const entries = Object.entries(THEME).flatMap(([variable, names]) => {
    probe.style.color = `var(--${variable})`;
    canvas.fillStyle = getComputedStyle(probe).color;
    canvas.fillRect(0, 0, 1, 1);
    const parts = Array.from(canvas.getImageData(0, 0, 1, 1).data.slice(0, 3), (part) =>
      part.toString(16).padStart(2, '0'),
    );
    return names.split(' ').map((name) => [name, `#${parts.join('')}`]);
  });
  probe.remove();
  return Object.fromEntries(entries);
}

export const openApp = (chat: ChatModel, opening: Omit<Input<'openApp'>, 'id'>) =>
  chat.inThread(async (id) =>
    chat.set({ launch: await chat.host.client('openApp', { ...opening, id, theme: readTheme() }) }),
  );

const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
const colorOf = (value: unknown) => /^#[\da-f]{6}$/i.exec(textOf(value))?.[0];
const dataOf = (value: unknown): Data => (typeof value === 'object' && value !== null ? (value as Data) : {});

function bottomButtonOf(data: Data): BottomButton | undefined {
  if (!data.is_visible) return undefined;
  return {
    text: textOf(data.text),
    isActive: data.is_active !== false,
    isBusy: data.is_progress_visible === true,
    colors: { background: colorOf(data.color), color: colorOf(data.text_color) },
  };
}

/**
 * One open Mini App. Its page is a stranger's: it gets nothing but these events, each value that it sends is checked,
 * and paying or sharing waits for the user.
 */
export class MiniApp {
  readonly changes = new Emitter<void>();
  view: AppView = {};
  private frame?: HTMLIFrameElement;
  /** Until the page has spoken, the frame may still hold a blank one of another origin. */
  private isLoaded = false;
  private isPaying = false;
  private hasSent = false;

  constructor(
    private readonly chat: ChatModel,
    private readonly launch: Launch,
  ) {}

  /** Returns what stops listening. */
  attach(frame: HTMLIFrameElement): () => void {
    this.frame = frame;
    const listener = ({ source, origin, data }: MessageEvent) => {
      if (source !== frame.contentWindow || origin !== this.origin) return;
      const { eventType, eventData } = parseEvent(data);
      if (typeof eventType === 'string') this.onEvent(eventType, dataOf(eventData));
    };
    const sizes = new ResizeObserver(() => this.tellSize());
    addEventListener('message', listener);
    sizes.observe(frame);
    return () => {
      removeEventListener('message', listener);
      sizes.disconnect();
    };
  }

  tell(eventType: string, eventData?: object): void {
    if (this.isLoaded)
      this.frame?.contentWindow?.postMessage(JSON.stringify({ eventType, eventData }), this.origin);
  }

  show(changed: AppView): void {
    this.view = { ...this.view, ...changed };
    this.changes.emit();
  }

  close(): void {
    if (this.chat.state.launch === this.launch) this.chat.set({ launch: undefined });
  }

  private get origin(): string {
    return new URL(this.launch.url ?? '').origin;
  }

  private tellSize(): void {
    const { clientHeight: height, clientWidth: width } = this.frame!;
    this.tell('viewport_changed', { height, width, is_state_stable: true, is_expanded: true });
  }

  private onEvent(type: string, data: Data): unknown {
    const { chat } = this;
    this.isLoaded = true;
    switch (type) {
      case 'web_app_request_theme':
        return this.tell('theme_changed', { theme_params: readTheme() });
      case 'web_app_request_viewport':
        return this.tellSize();
      case 'web_app_request_safe_area':
        return this.tell('safe_area_changed', NO_INSETS);
      case 'web_app_request_content_safe_area':
        return this.tell('content_safe_area_changed', NO_INSETS);
      case 'web_app_request_write_access':
        return this.tell('write_access_requested', { status: 'allowed' });
      case 'web_app_setup_main_button':
        return this.show({ main: bottomButtonOf(data) });
      case 'web_app_setup_secondary_button':
        return this.show({ secondary: bottomButtonOf(data) });
      case 'web_app_setup_back_button':
        return this.show({ hasBack: data.is_visible === true });
      case 'web_app_setup_settings_button':
        return this.show({ hasSettings: data.is_visible === true });
      case 'web_app_open_popup':
        return this.show({ popup: popupOf(data) });
      case 'web_app_send_prepared_message':
        // What the user is being asked about must not change under them.
        return this.show({ sharing: this.view.sharing ?? textOf(data.id) });
      case 'web_app_data_send':
        return this.sendData(textOf(data.data));
      case 'web_app_open_invoice':
        return this.pay(textOf(data.slug));
      case 'web_app_open_link':
        return chat.set({ toast: { text: 'The Mini App opens this link.', url: textOf(data.url) } });
      case 'web_app_open_tg_link':
        return chat.set({
          toast: {
            text: 'The Mini App opens this link.',
            url: `https://t.me/${textOf(data.path_full).slice(1)}`,
          },
        });
      case 'web_app_close':
        return this.close();
      case 'web_app_invoke_custom_method':
        this.tell('custom_method_invoked', { req_id: textOf(data.req_id), error: 'NOT_SIMULATED' });
        return this.show({ notice: `${textOf(data.method)} is not simulated.` });
      default:
        return IGNORED.test(type) || this.show({ notice: `${type} is not simulated.` });
    }
  }

  /** A Mini App sends data once, and Telegram then closes it. */
  private async sendData(data: string): Promise<void> {
    const { chat, launch } = this;
    if (this.hasSent) return;
    this.hasSent = true;
    await chat.inThread((id) => chat.host.client('sendAppData', { id, launchId: launch.id, data }));
  }

  private async pay(slug: string): Promise<void> {
    const { chat } = this;
    const answer = (status: string) => this.tell('invoice_closed', { slug, status });
    // A second invoice must not take the place of the one that the user is reading.
    if (this.isPaying || chat.state.paying) return answer('failed');
    const done = (status: string) => {
      this.isPaying = false;
      answer(status);
    };
    this.isPaying = true;
    const link = invoiceLinkTo(slug);
    if (!(await openInvoice(chat, { link }, (status = 'canceled') => done(INVOICE_STATUSES[status]))))
      done('failed');
  }
}

function parseEvent(data: unknown): Data {
  try {
    return dataOf(JSON.parse(textOf(data)));
  } catch {
    return {};
  }
}

function popupOf({ title, message, buttons }: Data): AppView['popup'] {
  const given = Array.isArray(buttons) ? buttons.slice(0, 3).map(dataOf) : [{ type: 'close' }];
  return {
    title: textOf(title),
    message: textOf(message),
    buttons: given.map(({ id, type, text }) => ({
      id: textOf(id),
      text: POPUP_LABELS.get(textOf(type)) ?? textOf(text),
    })),
  };
}
