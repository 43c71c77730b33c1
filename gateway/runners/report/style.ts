/** The page's policy names this text by its hash. In the editor, a class on the body tells the theme, and in the workbench it styles a shadow root. */
export const STYLE = `
:root, :host {
  color-scheme: light dark;
  --page: light-dark(#f6f7f9, #14171c);
  --card: light-dark(#fff, #1d2128);
  --text: light-dark(#1b2130, #e6e9ef);
  --quiet: light-dark(#586174, #a0a9b9);
  --border: light-dark(#dce0e8, #353c48);
  --line: light-dark(#98a3b8, #667288);
  --accent: light-dark(#2457c5, #8db4ff);
  --wall: light-dark(#e7edf5, #12161d);
  --own: light-dark(#d5e6ff, #28436f);
  --tone: var(--quiet);
}
.vscode-light { color-scheme: light; }
.vscode-dark, .vscode-high-contrast:not(.vscode-high-contrast-light) { color-scheme: dark; }
.fail { --tone: light-dark(#c0262d, #ff8b8b); }
.warn { --tone: light-dark(#8f5c00, #f0bd5b); }
.pass { --tone: light-dark(#17713c, #6fd398); }

* { box-sizing: border-box; }
body, :host { margin: 0; padding: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 1320px; margin: auto; padding: 32px clamp(12px, 3vw, 36px) 64px; }
h1, h3, p, dl, dd, figure, ol, ul, pre { margin: 0; padding: 0; }
ol, ul { list-style: none; }
h1 { font-size: clamp(22px, 4vw, 32px); line-height: 1.25; letter-spacing: -0.02em; }
h1 span { font-weight: 400; white-space: nowrap; margin-left: 6px; }
h2 { margin: 32px 0 6px; font-size: 20px; letter-spacing: -0.01em; }
:host > section:first-child h2 { margin-top: 0; }
h3 { font-size: 17px; line-height: 1.4; }
a { color: var(--accent); }
pre, code { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; color: inherit; background: var(--page); border-radius: 6px; }
code { padding: 3px 6px; }
pre { padding: 10px 12px; white-space: pre-wrap; }
summary { padding: 4px 0; color: var(--accent); cursor: pointer; }
small, figcaption, .quiet { color: var(--quiet); }
.brand, dt { color: var(--quiet); font-size: 12px; font-weight: 600; letter-spacing: 0.06em; text-transform: uppercase; }
.brand { color: var(--accent); }
.verdict { color: var(--tone); font-weight: 600; }
.number { flex: none; min-width: 24px; height: 24px; border-radius: 12px; background: var(--tone); color: var(--card); font-size: 13px; font-weight: 700; line-height: 24px; text-align: center; }
.figures div, .map, article, table, .note, .screens li { background: var(--card); border: 1px solid var(--border); border-radius: 12px; }

.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(104px, 1fr)); gap: 10px; margin: 18px 0; }
.figures div { display: flex; flex-direction: column-reverse; justify-content: flex-end; padding: 10px 14px; }
.figures dd { color: var(--tone); font-size: 28px; font-weight: 700; line-height: 1.2; }
.note { margin: 10px 0; padding: 12px 16px; white-space: pre-wrap; }
.contents li { display: flex; gap: 10px; margin: 6px 0; }
.contents a { color: inherit; text-decoration-color: var(--border); text-underline-offset: 3px; }

.map { margin: 12px 0 6px; overflow-x: auto; background-image: radial-gradient(var(--border) 1px, transparent 1px); background-size: 18px 18px; }
.map > div { min-width: min-content; }
.strut, .picture { display: block; margin: auto; }
.picture { max-width: 100%; }
figcaption { font-size: 13px; }
.map path { fill: none; stroke: var(--line); stroke-width: 1.5; }
.map path.side { stroke-width: 1; stroke-dasharray: 3 4; opacity: 0.6; }
.map a { text-decoration: none; }
.box rect { fill: var(--card); stroke: var(--line); }
.box text { fill: var(--text); font-size: 11.5px; }
.box .action { fill: var(--accent); font-weight: 700; }
.box.start rect { fill: var(--own); }
.box.silent rect { fill: var(--page); stroke-dasharray: 4 3; }
.box.silent text, .box .more { fill: var(--quiet); }
.box:is(.fail, .warn) rect { fill: color-mix(in srgb, var(--tone) 8%, var(--card)); stroke: var(--tone); stroke-width: 2; }
.box a:is(:hover, :focus) rect { stroke: var(--accent); stroke-width: 2.5; }
.mark circle { fill: var(--tone); stroke: var(--card); stroke-width: 2; }
.box .mark text { fill: var(--card); font-weight: 700; }

article { margin: 14px 0; padding: clamp(12px, 2vw, 22px); scroll-margin: 16px; }
article:target, .screens li:target { outline: 2px solid var(--accent); }
article header { display: flex; gap: 12px; margin-bottom: 16px; }
article dd { margin: 2px 0 14px; white-space: pre-wrap; }
.columns { display: flex; flex-wrap: wrap; gap: 12px 28px; }
.columns > div { flex: 2 1 300px; min-width: 0; }
.columns > div:last-child { flex-grow: 5; }

.chat { overflow: hidden; border: 1px solid var(--border); border-radius: 14px; background: var(--wall); font-size: 14px; }
.chat + .chat { margin-top: 10px; }
.chat .title { padding: 7px 14px; background: var(--card); border-bottom: 1px solid var(--border); font-weight: 600; }
.chat ol { display: flex; flex-direction: column; gap: 7px; padding: 12px; }
.chat li { max-width: 86%; align-self: flex-start; }
.chat .user { align-self: flex-end; }
.bubble { overflow: hidden; padding: 6px 11px; border-radius: 14px 14px 14px 4px; background: light-dark(#fff, #272d37); white-space: pre-wrap; }
.user .bubble { border-radius: 14px 14px 4px; background: var(--own); }
.bubble b, .bubble small { display: block; color: inherit; font-size: 12px; }
.chat .action { padding: 3px 11px; border: 1px dashed var(--accent); border-radius: 14px; }
.chat .event { align-self: center; padding: 3px 12px; border-radius: 12px; background: var(--card); color: var(--quiet); font-size: 13px; text-align: center; }
.chat .event:is(.refused, .bot-exited, .payment-failed) { color: light-dark(#c0262d, #ff8b8b); font-weight: 600; }
.keys { display: flex; flex-wrap: wrap; gap: 3px; margin-top: 3px; }
.keys > * { flex: auto; padding: 3px 10px; border: 1px solid var(--border); border-radius: 8px; background: var(--card); font-size: 13px; text-align: center; }

table { width: 100%; margin: 12px 0; padding: 6px; border-spacing: 0; }
caption { padding: 4px 0; font-weight: 600; text-align: left; }
th, td { padding: 6px 10px; text-align: left; vertical-align: top; }
th, td.verdict { width: 1%; white-space: nowrap; }
tr + tr > * { border-top: 1px solid var(--border); }
.screens { display: grid; grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)); gap: 10px; margin: 8px 0; }
.screens li { overflow: hidden; padding: 10px 12px; font-size: 14px; white-space: pre-wrap; }
@media (max-width: 560px) {
  tr { display: flex; flex-wrap: wrap; }
  th, td.verdict { width: auto; padding-bottom: 0; }
  td:last-child { width: 100%; padding-top: 0; }
  tr + tr > * { border: 0; }
}
`;
