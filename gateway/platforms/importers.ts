import type { ExportImporter, LogImporter } from './shared/import/importer.ts';
import { readWhatsAppExport } from './shared/import/whatsapp-export.ts';
import { readDesktopExport } from './telegram/import/desktop.ts';
import { telegramLogs } from './telegram/import/logs.ts';
import { cloudLogs } from './whatsapp-cloud/import.ts';

// What `threadlab import` can read.

export const LOG_IMPORTERS: LogImporter[] = [telegramLogs, cloudLogs];

export const JSON_EXPORTS: ExportImporter[] = [readDesktopExport];

/** Their lines start with a time, as a log's do, so a file is one of these only if it has no payload. */
export const TEXT_EXPORTS: ExportImporter[] = [readWhatsAppExport];

/** The file that holds the chat in an exported archive, the likeliest first. */
export const ARCHIVED_CHATS = [
  /^_chat\.txt$/,
  /^result\.json$/,
  /whatsapp.*\.txt$/i,
  /\.txt$/i,
  /^messages\.html$/,
];
