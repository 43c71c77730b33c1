import type { Native, Span } from '../../core/content.ts';
import { Fields } from './fields.ts';
import type { Params } from './params.ts';

/** https://core.telegram.org/bots/api#linkpreviewoptions, without what TDLib drops as having no effect. */
export function parseLinkPreview(params: Params): (text: string, spans: Span[]) => Native | undefined {
  if (!params.has('link_preview_options') && !params.has('disable_web_page_preview')) return () => undefined;
  const given =
    Fields.of(params, 'link_preview_options', 'link preview options') ??
    new Fields({ is_disabled: params.boolean('disable_web_page_preview') });
  const isDisabled = given.flag('is_disabled');
  const url = given.string('url', '');
  const sizes = ['prefer_small_media', 'prefer_large_media'].filter((name) => given.flag(name));
  const isAbove = given.flag('show_above_text');
  const hasUrl = url !== '' && !isDisabled;
  return (text, spans) => {
    const options = {
      ...(isDisabled && spans.some((span) => isPreviewable(text, span)) && { is_disabled: true }),
      ...(hasUrl && { url, ...Object.fromEntries(sizes.map((name) => [name, true])) }),
      ...(isAbove && { show_above_text: true }),
    };
    return Object.keys(options).length > 0 ? { link_preview_options: options } : undefined;
  };
}

/** A bare domain gets no preview. */
function isPreviewable(text: string, { type, offset, length, url = '' }: Span): boolean {
  const link = type === 'url' ? text.slice(offset, offset + length) : url;
  return /[/?#]/.test(link) && !/^(tg|ton|tonsite):/i.test(link);
}
