import mime from 'mime';
import type { FileKind } from '../../../core/content.ts';

// What a line of a WhatsApp export stands for. An iPhone puts a mark of direction before all that nobody typed, and
// Android puts it in brackets, but only the words tell what it is.

export type Content =
  | { kind: 'text'; text: string }
  | { kind: 'file'; file: FileKind; text: string; name?: string; isGuess?: boolean }
  | { kind: 'contact'; name?: string }
  | { kind: 'location'; latitude: number; longitude: number }
  | { kind: 'poll'; question: string; options: string[] }
  | { kind: 'system' | 'gone' };

const KIND_WORDS: [FileKind | 'contact', RegExp][] = [
  ['animation', /gif/i],
  ['sticker', /stic?ker|figurinha|çıkartma|стикер|наклейк|nálepka|ملصق|贴图|貼圖|スタンプ|스티커/i],
  ['contact', /[ck]onta[ck]?t|контакт|vizitka|kişi|جهة اتصال|名片|連絡先|연락처/i],
  [
    'photo',
    /imag|immagine|bild|afbeelding|gambar|görüntü|obr[aá]z|[fp]h?oto|зображен|صورة|图[像片]|圖片|画像|이미지|사진/i,
  ],
  ['video', /v[ií]d[eé]o|в[иі]део|فيديو|视频|影片|ビデオ|動画|비디오|동영상/i],
  ['voice', /[aá]udio|\bses\b|ауд[иі]о|صوت|音频|音訊|音声|オーディオ|오디오/i],
  ['document', /do[ck]umen|belge|документ|مستند|文档|文件|ドキュメント|문서/i],
];
const OMITTED =
  /omit|omis|omess|weggela|ausgelassen|ausgeschlossen|absent|manquant|retiré|esclus|non inclus|ocult|não revelad|vynech|pomini|disertakan|dahil edilmedi|отсутству|не добавлен|відсутн|пропущен|не додано|لم يتم إدراج|省略|忽略|略去|含まれていません|생략/i;
const MEDIA =
  /m[eéí]d[iy]|мед[иі]|媒体|媒體|メディア|미디어|وسائط|رسانه|मीडिया|মিডিয়া|מדיה|สื่อ|phương tiện|πολυμέσ/i;
const ATTACHED_WORDS =
  /attached|angehängt|adjunto|joint|allegato|anexado|bijgevoegd|terlampir|ekli|добавлен|załącz|مرفق/i;
const EDITED_WORDS =
  /edited|bearbeitet|edit[óa]|modifi|bewerkt|diedit|düzenlendi|изменено|змінено|edytow|تعديل/i;

const GONE = new RegExp(
  `^(${[
    'null',
    'this message was deleted|you deleted this message|waiting for this message.*|missed (group )?(voice|video) call|live location shared',
    'diese nachricht wurde gelöscht|du hast diese nachricht gelöscht|verpasster (sprach|video)anruf',
    'se eliminó este mensaje|eliminaste este mensaje|este mensaje fue eliminado|(video)?llamada( de voz)? perdida',
    'mensagem apagada|es[st]a mensagem foi apagada|(você )?apagou esta mensagem|chamada de (voz|vídeo) perdida',
    'ce message a été supprimé|vous avez supprimé ce message|appel (vocal|vidéo) manqué',
    'questo messaggio è stato eliminato|hai eliminato questo messaggio',
    'dit bericht is verwijderd|pesan ini (telah )?dihapus|bu mesaj silindi',
    'данное сообщение удалено|вы удалили данное сообщение|це повідомлення було видалено|تم حذف هذه الرسالة',
  ].join('|')})\\.?$`,
  'i',
);
const ENCRYPTION_NOTICE =
  /^Messages (and calls are|to this \w+ (and calls )?are now secured with) end-to-end encrypt/;

const MARK = /[\u200E\u200F]/;
const BRACKETED_END = /([\u200E\u200F]?)<([^<>\n]{1,300})>[\u200E\u200F]?$/;
const ANDROID_FILE = /^([\u200E\u200F]?)([^\n/]{1,255}\.\w{2,5}) \(([^()\n]{1,40})\)(?:\n|$)/;
const LOCATION =
  /^[^\n:]{1,200}: ?https:\/\/maps\.google\.com\/\?q=(-?\d{1,2}(?:\.\d+)?),(-?\d{1,3}(?:\.\d+)?)$/;
const POLL_OPTION = /^\p{Lu}+ ?: (.+) \(\d+ [^()]+\)$/u;

const withoutMarks = (text: string) => text.replace(new RegExp(MARK, 'g'), '').trim();

function fileNamed(given: string, caption: string): Content {
  // An iPhone numbers its files.
  const name = withoutMarks(given).replace(/^\d{8}-/, '');
  const [type = '', subtype] = mime.getType(name)?.split('/') ?? [];
  if (subtype?.endsWith('vcard')) return { kind: 'contact', name: name.replace(/\.\w+$/, '') };
  const kinds: Record<string, FileKind> = {
    image: subtype === 'webp' ? 'sticker' : 'photo',
    video: name.startsWith('GIF-') ? 'animation' : 'video',
    audio: name.endsWith('.opus') ? 'voice' : 'audio',
  };
  const file = kinds[type] ?? 'document';
  // An iPhone writes a document's title and its number of pages where a caption would be.
  const text = withoutMarks(caption);
  const isTitle = file === 'document' && (text === name || text.includes(' • '));
  return { kind: 'file', file, text: isTitle ? '' : text, name: file === 'document' ? name : undefined };
}

function attachmentIn(body: string): Content | undefined {
  const [start = '', mark, name = '', remark = ''] = ANDROID_FILE.exec(body) ?? [];
  if (mark || ATTACHED_WORDS.test(remark) || /^[A-Z]{3}-\d{8}-WA/.test(name))
    return fileNamed(name, body.slice(start.length));
  const end = BRACKETED_END.exec(body);
  const [, label = '', file] = /^([^:]+): ?(.+\.\w{2,5})$/.exec(withoutMarks(end?.[2] ?? '')) ?? [];
  if (end && file && (end[1] || ATTACHED_WORDS.test(label) || /^\d{8}-/.test(file)))
    return fileNamed(file, body.slice(0, end.index));
  return undefined;
}

const kindIn = (words: string) => KIND_WORDS.find(([, pattern]) => pattern.test(words))?.[0];

/** A file that was left out of the export, such as "<Media omitted>" or "image omitted". */
function placeholderIn(body: string, isMarkedLine: boolean): Content | undefined {
  const [start = '', inside = ''] = /^[\u200E\u200F]?<([^<>=/\n]{2,50})>(?:\n|$)/.exec(body) ?? [];
  if (OMITTED.test(inside) || (MEDIA.test(inside) && /[^a-z]/i.test(inside))) {
    const file = kindIn(inside);
    if (file === 'contact') return { kind: file };
    return { kind: 'file', file: file ?? 'photo', text: body.slice(start.length), isGuess: !file };
  }
  const at = Math.max(body.lastIndexOf('\u200E'), body.lastIndexOf('\u200F'));
  const [before, words] = [withoutMarks(body.slice(0, Math.max(at, 0))), body.slice(at + 1)];
  const isOne =
    at < 0
      ? /^(\S+|Contact card) (omitted|weggelassen|omitid[oa])$/.test(words)
      : OMITTED.test(words) || (isMarkedLine && !/call/i.test(body));
  const file = isOne && words.length <= 50 ? kindIn(words) : undefined;
  if (!file) return undefined;
  if (file === 'contact') return { kind: file };
  if (file === 'document')
    return { kind: 'file', file, text: '', name: /^[^\n•]{1,200}\.\w{2,5}/.exec(before)?.[0] };
  return { kind: 'file', file, text: before };
}

function pollIn(body: string): Content | undefined {
  const [label = '', question, ...lines] = withoutMarks(body).split('\n');
  const options = lines.flatMap((line) => POLL_OPTION.exec(line)?.[1] ?? []);
  const isOne = /^\p{Lu}+ ?:$/u.test(label) && options.length >= 2 && options.length === lines.length;
  return isOne && question ? { kind: 'poll', question, options } : undefined;
}

/** The text without the remark that it was edited. */
export function withoutEditMark(body: string): string {
  const end = BRACKETED_END.exec(body);
  const isEdit =
    end && end.index > 0 && !/\.\w{2,5}$/.test(end[2]!) && (end[1] || EDITED_WORDS.test(end[2]!));
  return isEdit ? body.slice(0, end.index).trimEnd() : body;
}

/** `isMarkedLine`: a mark comes before its date, as on an iPhone's lines that stand for a file. */
export function contentOf(body: string, isMarkedLine: boolean): Content {
  const other = attachmentIn(body) ?? placeholderIn(body, isMarkedLine) ?? pollIn(body);
  if (other) return other;
  const plain = withoutMarks(body);
  const [, latitude, longitude] = LOCATION.exec(plain) ?? [];
  if (latitude) return { kind: 'location', latitude: Number(latitude), longitude: Number(longitude) };
  if (plain === '' || GONE.test(plain)) return { kind: 'gone' };
  if (body.startsWith('\u200E') || ENCRYPTION_NOTICE.test(plain)) return { kind: 'system' };
  // The marks around a mention are the export's own.
  return { kind: 'text', text: body.replace(/@\u2068~?([^\u2069\n]{0,100})\u2069/g, '@$1') };
}
