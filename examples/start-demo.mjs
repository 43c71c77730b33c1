// Behind `npm start`: serves the demo workspace, as `threadlab serve` would in its folder.
import { fileURLToPath } from 'node:url';

const demo = fileURLToPath(new URL('demo', import.meta.url));

console.log(`Serving the demo in ${demo}

  - Send /start to cafe and order a latte. Open Barista's chat beside Ada's, and press Ready there.
  - Press "Run check". It maps the café's screens, and finds the faults in cafe.mjs.
  - Tell concierge "My flight is LH 438" on WhatsApp, and restart it. Then ask on Telegram: "Which flight am I on?"

To open the same in VS Code, either
  - open this repository and press F5, or
  - run "npm run package", install the .vsix ("Extensions: Install from VSIX"), and open the demo's folder.
`);
process.chdir(demo);
process.argv.splice(2, 0, 'serve');
await import('../dist/cli.cjs');
