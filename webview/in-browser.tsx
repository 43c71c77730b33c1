import { render } from 'preact';
import { Page } from './workbench/page.tsx';
import { connect } from './workbench/connection.ts';
import { Workbench } from './workbench/workbench.ts';

export function startInBrowser(root: HTMLElement): void {
  render(<Page bench={new Workbench(connect())} />, root);
  // Pasting another address of this gateway changes only the fragment, which loads nothing.
  addEventListener('hashchange', () => location.reload());
}
