import type { Recording } from '../../api/runners.ts';
import { PLATFORMS } from '../../platforms/registry.ts';
import type { DrillResult, Finding } from '../check/report.ts';
import { titleOfChat } from './chat.tsx';

export const titleOfResult = ({ id, bot, platform }: DrillResult) =>
  `${id} · ${bot} · ${PLATFORMS[platform].label}`;

/** A finding, as the chat shows it. */
export function recordingOf(found: DrillResult & { finding: Finding }): Recording {
  const { reason, platform, finding } = found;
  return {
    title: titleOfResult(found),
    note: `${reason}\n\nLikely cause: ${finding.cause}\nCure: ${finding.cure}`,
    platform,
    threads: finding.conversations.map((conversation) => ({
      label: titleOfChat(conversation),
      messages: conversation.messages,
      markers: conversation.markers,
    })),
  };
}
