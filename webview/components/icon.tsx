import type { ButtonHTMLAttributes } from 'preact';

const PATHS = {
  chat: 'M2 3h12v8H7l-3 3v-3H2ZM5 6h6M5 8.5h3',
  play: 'M4.5 2.8 13 8l-8.5 5.2Z',
  stop: 'M4 4h8v8H4Z',
  restart: 'M13 8a5 5 0 1 1-1.6-3.7M11.8 1.8v2.8H9',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.3 10.3l3.2 3.2',
  split: 'M2 3h12v10H2ZM8 3v10',
  sidebar: 'M2.5 4h11M2.5 8h11M2.5 12h11',
  traffic: 'M2.5 5.5h10L10 3M13.5 10.5h-10L6 13',
  shield: 'M8 2 3 3.8V8c0 3 2.3 5 5 6 2.7-1 5-3 5-6V3.8ZM5.8 8l1.6 1.6 2.8-3.2',
  book: 'M3.5 2.5h9v11h-9ZM6 5.5h4M6 8h4M6 10.5h2',
  'arrow-in': 'M13 8H3l3.5-3.5M3 8l3.5 3.5',
  'arrow-out': 'M3 8h10L9.5 4.5M13 8l-3.5 3.5',
  clock: 'M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11ZM8 5v3.2l2 1.3',
  ticks: 'm1 8.5 3 3 6-7M7.3 10.8l.7.7 6-7',
  tick: 'm3.5 8.5 3 3 6-7',
  refused: 'M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11ZM4.1 11.9l7.8-7.8',
  down: 'm3.5 6 4.5 4.5L12.5 6',
  back: 'M10 3.5 5.5 8l4.5 4.5',
  app: 'M2.5 3h11v10h-11ZM2.5 6h11',
  plus: 'M8 3v10M3 8h10',
  eraser: 'M9.5 2.5 14 7l-6.5 6.5H5L2 10.2ZM5.7 6.3l4.5 4.5M7.5 13.5H14',
  braces: 'M6 2.5C3 2.5 5.5 8 2.5 8 5.5 8 3 13.5 6 13.5M10 2.5c3 0 .5 5.5 3.5 5.5-3 0-.5 5.5-3.5 5.5',
  bolt: 'M9 1.8 3.5 9h4L7 14.2 12.5 7h-4Z',
  save: 'M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10',
  copy: 'M6 6h7.5v7.5H6ZM10 6V2.5H2.5V10H6',
  picture: 'M2.5 3h11v10h-11ZM2.5 11 6 7.5l3 3L10.5 9l3 3M10.5 5.8v.2',
  video: 'M2 4.5h8.5v7H2ZM10.5 7 14 5v6l-3.5-2',
  music:
    'M6 11.5V4l7-1.5V10M6 11.5a1.7 1.7 0 1 1-3.4 0 1.7 1.7 0 0 1 3.4 0ZM13 10a1.7 1.7 0 1 1-3.4 0 1.7 1.7 0 0 1 3.4 0Z',
  microphone: 'M6 4a2 2 0 0 1 4 0v3.5a2 2 0 0 1-4 0ZM3.8 7.5a4.2 4.2 0 0 0 8.4 0M8 11.7V14',
  place:
    'M8 14S3.8 9.6 3.8 6.4a4.2 4.2 0 0 1 8.4 0C12.2 9.6 8 14 8 14ZM8 5a1.4 1.4 0 1 0 0 2.8A1.4 1.4 0 0 0 8 5Z',
  person: 'M8 2.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2ZM3 13.5c.4-4.8 9.6-4.8 10 0',
  dice: 'M3 3h10v10H3ZM5.7 5.6v.2M8 7.9v.2M10.3 10.2v.2',
  payment: 'M2 4h12v8.5H2ZM2 7h12M4.5 10h2',
  bot: 'M3 5.5h10v7.5H3ZM8 5.5V2.8M6 8.3v1.2M10 8.3v1.2M1.2 8.3v2M14.8 8.3v2',
  group:
    'M6 3a2.3 2.3 0 1 0 0 4.6A2.3 2.3 0 0 0 6 3ZM1.5 13c.4-4.4 8.6-4.4 9 0M10.5 3.2a2.3 2.3 0 0 1 0 4.2M12 9.8c1.4.5 2.4 1.6 2.5 3.2',
  warning: 'M8 2.5 14 13H2ZM8 6.5v3M8 11v.5',
  send: 'M2.5 2.5 14 8 2.5 13.5 4.5 8ZM4.5 8H9',
  attach: 'm13 7.5-5 5a3.2 3.2 0 0 1-4.5-4.5l5.2-5.2a2.1 2.1 0 0 1 3 3L6.6 10.9a1 1 0 0 1-1.5-1.5L9.5 5',
  slash: 'M10.5 2.5l-5 11',
  keyboard: 'M2 3.5h12v9H2ZM2 8h12M8 3.5v9',
  more: 'M3 7.5v1M8 7.5v1M13 7.5v1',
  close: 'm4 4 8 8M12 4l-8 8',
  file: 'M4 2h5l3 3v9H4ZM9 2v3h3',
  external: 'm5 11 6-6M6 5h5v5',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({
  icon,
  label,
  ...rest
}: { icon: IconName; label: string } & ButtonHTMLAttributes) {
  return (
    <button class="quiet" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
