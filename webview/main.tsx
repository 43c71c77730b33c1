import { startInBrowser } from './in-browser.tsx';
import { startInEditor, type EditorApi } from './in-editor.tsx';
import './styles/theme.css';
import './styles/layout.css';
import './styles/timeline.css';
import './styles/bubble.css';
import './styles/content.css';
import './styles/keys.css';
import './styles/platforms.css';
import './styles/composer.css';
import './styles/overlays.css';
import './styles/commerce.css';
import './workbench/workbench.css';
import './workbench/sidebar.css';
import './workbench/inspector.css';

declare const acquireVsCodeApi: (() => EditorApi) | undefined;

const root = document.querySelector('#app') as HTMLElement;
if (typeof acquireVsCodeApi === 'function') startInEditor(root, acquireVsCodeApi());
else startInBrowser(root);
