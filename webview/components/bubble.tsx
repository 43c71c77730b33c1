import type { Message } from '../../gateway/core/message.ts';
import type { Platform } from '../../gateway/core/model.ts';
import { PLATFORMS } from '../../gateway/platforms/registry.ts';
import type { ChatModel } from '../chat-model.ts';
import { isOwn, nameOf } from '../chat-state.ts';
import type { BubbleRow } from '../rows.ts';
import { Attachment, isPicture, type AttachmentProps } from './attachment.tsx';
import { Footer, Reactions } from './bubble-footer.tsx';
import { ChecklistCard } from './checklist.tsx';
import { FormattedText } from './formatted-text.tsx';
import { Icon } from './icon.tsx';
import { InlineButtons } from './inline-buttons.tsx';
import { MessageMenu } from './message-menu.tsx';
import { InvoiceCard, PaidMediaCard } from './payment.tsx';
import { PollCard } from './poll.tsx';
import { Quote } from './quote.tsx';

export interface BubbleProps {
  chat?: ChatModel;
  platform: Platform;
  row: BubbleRow;
  original?: Message;
  isFound: boolean;
}

export function Bubble({
  chat,
  platform,
  row: { parts, startsRun, endsRun },
  original,
  isFound,
}: BubbleProps) {
  const [message] = parts;
  const { author, delivery, caveat, replyTo, media, poll, forwardedFrom, role, visibleTo } = message;
  const isAlbum = parts.length > 1;
  const isMine = chat ? isOwn(chat.state, message) : role === 'user';
  const isInGroup = chat ? Boolean(chat.target.groupId) : message.user !== undefined;
  const isDeleted = parts.every((part) => part.isDeleted);
  const { isCaptionAbove, isMediaSpoiler, pollDescription } = presentationOf(platform, message);
  const texts = parts.map(
    (part) =>
      !part.isTextless && <FormattedText key={part.id} chat={chat} platform={platform} message={part} />,
  );
  const classes = [
    'bubble',
    isMine && 'own',
    role === 'user' && delivery,
    isDeleted && 'deleted',
    startsRun && 'starts-run',
    endsRun && 'ends-run',
    isFound && 'found',
    media?.kind === 'sticker' && 'sticker',
  ];
  return (
    <article
      class={classes.filter(Boolean).join(' ')}
      aria-label={author}
      data-ids={parts.map(({ id }) => id).join(' ')}
      tabIndex={0}
    >
      <div class="balloon">
        {isInGroup && startsRun && <bdi class="author">{author}</bdi>}
        {forwardedFrom !== undefined && (
          <small>
            Forwarded from <bdi>{forwardedFrom}</bdi>
          </small>
        )}
        {message.isViaBot && <small>via {chat?.botUsername ? `@${chat.botUsername}` : 'the bot'}</small>}
        {visibleTo !== undefined && (
          <small>
            Only <bdi>{nameOf(chat?.state, visibleTo)}</bdi> and the bot see this
          </small>
        )}
        {replyTo !== undefined && <Quote chat={chat} messageId={replyTo} original={original} />}
        {isCaptionAbove && (
          <div class="body above" dir="auto">
            {texts}
          </div>
        )}
        {isAlbum && <Album chat={chat} platform={platform} parts={parts} />}
        {poll && (
          <PollCard chat={chat} message={message} poll={poll}>
            {pollDescription && (
              <FormattedText chat={chat} platform={platform} message={{ ...message, ...pollDescription }} />
            )}
          </PollCard>
        )}
        {media && !poll && !isAlbum && (
          <Card chat={chat} message={message} media={media} isSpoiler={isMediaSpoiler} />
        )}
        {message.attachments?.map((attached, index) => (
          <Attachment key={index} chat={chat} media={attached} />
        ))}
        {message.showsScores &&
          message.scores?.map(({ user, score }, index) => (
            <small key={index}>
              {index + 1}. <bdi>{nameOf(chat?.state, user)}</bdi> – {score}
            </small>
          ))}
        <div class="body" dir="auto">
          {!isCaptionAbove && texts}
          <Reactions chat={chat} parts={parts} />
          <Footer parts={parts} />
        </div>
        {caveat && (
          <p class="caveat">
            <Icon name="warning" /> {caveat}
          </p>
        )}
      </div>
      <InlineButtons chat={chat} message={message} />
      {chat && !isAlbum && <MessageMenu chat={chat} message={message} />}
    </article>
  );
}

const presentationOf = (platform: Platform, message: Message) =>
  PLATFORMS[platform].presentationOf?.(message) ?? {};

function Card({ message, ...props }: AttachmentProps & { message: Message }) {
  const { chat } = props;
  const { invoice, paidMedia, checklist } = message;
  if (checklist) return <ChecklistCard chat={chat} message={message} checklist={checklist} />;
  if (invoice) return <InvoiceCard invoice={invoice} />;
  if (paidMedia && chat) return <PaidMediaCard chat={chat} message={message} paidMedia={paidMedia} />;
  return <Attachment {...props} />;
}

/** Each item is a message of its own to the bot, so each has its own actions. */
function Album({ chat, platform, parts }: Pick<BubbleProps, 'chat' | 'platform'> & { parts: Message[] }) {
  const isMosaic = chat && parts.some(({ media }) => media && isPicture(media));
  return (
    <div class={isMosaic ? 'album mosaic' : 'album'} role="group" aria-label={`Album of ${parts.length}`}>
      {parts.map((part) => (
        <div key={part.id} class={part.isDeleted ? 'item deleted' : 'item'}>
          {part.media && (
            <Attachment
              chat={chat}
              media={part.media}
              isSpoiler={presentationOf(platform, part).isMediaSpoiler}
            />
          )}
          {chat && <MessageMenu chat={chat} message={part} />}
        </div>
      ))}
    </div>
  );
}
