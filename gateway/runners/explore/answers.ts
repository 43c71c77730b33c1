import type { Sample } from '../check/samples.ts';
import { answer, MARKER, send, type Move } from './move.ts';

// What a person would answer to a question, going by its words.

const DAY_MS = 24 * 3_600_000;
export const SENTENCE = `I need some advice ${MARKER}`;
const [NAME, NUMBER, PHONE, EMAIL] = [`Maria ${MARKER}`, '2', '+15550100142', 'maria@example.com'];

const ASKING =
  /[?:？؟][^\p{L}\p{N}]{0,20}$|\b(enter|send|type|write|provide|tell (me|us)|reply with|upload|share|describe|specify|what|which|how many|for example)\b|введи|отправь|напиши|укажи|пришли|ingres|escrib|envi[ae]|digite|informe|masukkan|kirim|ketik|\bgib\b|entrez|inserisci/iu;

export const isQuestion = (text: string) => ASKING.test(text);

/** A date in the format that the question shows, or else in ISO's. */
function dateFor(question: string, isPast = false): string {
  const [year, month, day] = new Date(Date.now() + (isPast ? -11_000 : 1) * DAY_MS)
    .toISOString()
    .split(/[-T]/);
  const [format = 'YYYY-MM-DD'] =
    /(?:[DMY]{2,4}|[ДМГ]{2,4})(?:[./-](?:[DMY]{2,4}|[ДМГ]{2,4})){1,2}/i.exec(question) ?? [];
  const date = format
    .replace(/[YГ]{4}/i, year!)
    .replace(/[YГ]{2}/i, year!.slice(2))
    .replace(/[MМ]{2}/i, month!)
    .replace(/[DД]{2}/i, day!);
  return /(HH|ЧЧ):/i.test(question) ? `${date} 18:30` : date;
}

/** The first that matches wins. */
const TEXTS: [asks: RegExp, text: string | ((question: string) => string)][] = [
  [/e-?mail|почт|correo/i, EMAIL],
  [/phone|mobile|телефон|tel[eé]fon|celular|nomor (hp|wa)/i, PHONE],
  [/\b(url|link|website)\b|ссылк|enlace/i, 'https://example.com/page'],
  [/birth|рождени|nacimiento|nascimento|lahir/i, (question) => dateFor(question, true)],
  [/\b(date|dd|yyyy|(which|what) day)\b|дат[ауы]|fecha|datum|tanggal/i, dateFor],
  [/\b(time|hh:mm)\b|врем|\bhora|uhrzeit/i, '18:30'],
  [/\bage\b|how old|возраст|лет\b|edad|idade|\balt(er)?\b|umur|usia/i, '30'],
  [/\b(zip|post ?code|postal)\b|индекс/i, '10115'],
  [/\b(amount|price|cost|how much|sum|budget|weight)\b|сумм|цен[ау]|monto|valor|harga/i, '25'],
  [
    /\b(how many|number|quantity|minutes|hours|seconds|count|rate|rating|id|digits?)\b|сколько|числ|количеств|cu[aá]nt|quant|n[uú]mero|jumlah|berapa/i,
    NUMBER,
  ],
  [/\b(city|town|country)\b|город|ciudad|cidade|stadt|kota/i, 'Berlin'],
  [/address|street|адрес|direcci|endere|adresse|alamat/i, `12 Baker Street ${MARKER}`],
  [/\bname\b|\bcall you\b|имя|зовут|nombre|llamas|\bnome\b|\bnama\b|\bnom\b/i, NAME],
  [/\byes\b.{0,8}\bno\b|\by\/n\b/i, 'yes'],
];

const FILES: [asks: RegExp, sample: Sample][] = [
  [/photo|picture|image|screenshot|selfie|фото|картинк|\bfoto|imagen|gambar/i, 'a photo'],
  [/\b(file|document|pdf|csv|attachment)\b|файл|документ|archivo|arquivo/i, 'a document'],
  [/\b(voice|audio)\b|голосов/i, 'a voice message'],
  [/location|геолокац|местополож|ubicaci|localiza|lokasi/i, 'a location'],
  [/\bcontact\b|контакт/i, 'a contact'],
  [/sticker|стикер/i, 'a sticker'],
];

const EXAMPLE =
  /(?:e\.g\.|for example|example|например|ejemplo|exemplo|contoh|z\. ?B\.)[,:\s]+["“«`']?([^\n"”»`')/]{1,60}?)(?:["”»`')]|[.!?]?$)/im;

/** What fits a word, such as the name of a command's argument, or a question. */
export function textFor(question: string): string | undefined {
  const [, text] = TEXTS.find(([asks]) => asks.test(question)) ?? [];
  return typeof text === 'function' ? text(question) : text;
}

/** The answers to try on a screen, likeliest first. One that asks nothing may still take text. */
export function answersTo(text: string, isAsked = isQuestion(text)): Move[] {
  if (!isAsked) return [answer(SENTENCE)];
  // What comes before the question often repeats the last answer, as in "Got your phone number. Your age?"
  const question = text.split(/(?<=[.!\n])\s+/).findLast((sentence) => textFor(sentence)) ?? text;
  const [, example] = EXAMPLE.exec(text) ?? [];
  const fitting = [example, textFor(question)].filter((each) => each !== undefined);
  const files = FILES.flatMap(([asks, sample]) => (asks.test(text) ? send('answer', sample) : []));
  return [...(fitting.length > 0 ? fitting : [SENTENCE]).map(answer), ...files];
}

/** For a question whose words give nothing away, and which the likeliest answer has not got past. */
export const otherAnswers = (): Move[] =>
  [NUMBER, '30', NAME, 'Maria', PHONE, EMAIL, dateFor(''), '18:30', 'yes'].map(answer);
