import type { Media } from '../../core/content.ts';
import type { Draft } from '../../core/threads.ts';
import { cloudRules } from './rules.ts';

export type Content = Omit<Draft, 'author'>;

interface Parts {
  header?: string;
  body: string;
  footer?: string;
  media?: Media;
}

/** Joins the parts of an interactive message or a template. They have a limit each, and here they share one text. */
export function frame({ header, body, footer, media }: Parts): Content {
  const text = [header && `*${header}*`, body, footer].filter(Boolean).join('\n');
  const fits = [...text].length <= (media ? cloudRules.maxCaptionLength : cloudRules.maxTextLength);
  return fits ? { text, media } : { text: body, media, caveat: 'Its header and footer are not shown.' };
}
