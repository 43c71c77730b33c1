import { createContext, type HTMLAttributes } from 'preact';
import { useContext } from 'preact/hooks';

/** The name of a view that stands beside the page's main one. */
export const SideLabel = createContext<string | undefined>(undefined);

/** A page has one main landmark, however many chats it shows. */
export function View(props: Omit<HTMLAttributes<HTMLElement>, 'role'>) {
  const label = useContext(SideLabel);
  return label === undefined ? <main {...props} /> : <section aria-label={label} {...props} />;
}
