import type { Content } from './call.ts';
import { badContent } from './errors.ts';

/** No game is registered with BotFather here, so any name that it would take is one. */
export function readGame(name: string): Content {
  if (!/^[a-z]\w{2,63}$/i.test(name)) badContent('wrong game short name specified');
  return {
    text: '',
    media: { kind: 'game', name },
    native: { fields: { game: { title: name, description: name, photo: [] } } },
  };
}
