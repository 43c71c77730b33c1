import { useEffect, useState } from 'preact/hooks';
import type { Media } from '../../gateway/core/content.ts';
import type { ChatModel } from '../chat-model.ts';
import { readBlob } from '../files.ts';
import { dotted } from '../plain-text.ts';
import { describeSize, MEDIA_NAMES } from '../wording.ts';
import { Icon, IconButton, type IconName } from './icon.tsx';

const MAX_PICTURE_PX = { photo: 320, sticker: 128 };

const ICONS: Partial<Record<Media['kind'], IconName>> = {
  photo: 'picture',
  sticker: 'picture',
  video: 'video',
  video_note: 'video',
  animation: 'video',
  audio: 'music',
  voice: 'microphone',
  location: 'place',
  venue: 'place',
  contact: 'person',
  dice: 'dice',
  game: 'dice',
  invoice: 'payment',
  paid_media: 'payment',
};

export interface AttachmentProps {
  chat?: ChatModel;
  media: Media;
  isSpoiler?: boolean;
}

export const isPicture = ({ kind, file }: Media) =>
  file !== undefined && (kind === 'photo' || kind === 'sticker');

export function Attachment(props: AttachmentProps) {
  const { chat, media } = props;
  const { file } = media;
  return chat && file && isPicture(media) ? (
    <Picture key={file.id} {...props} chat={chat} fileId={file.id} />
  ) : (
    <Card {...props} />
  );
}

/** What cannot be drawn, such as an animated sticker, is offered as a file. */
function Picture({ fileId, ...props }: AttachmentProps & { chat: ChatModel; fileId: string }) {
  const { chat, media, isSpoiler } = props;
  const [isRevealed, setRevealed] = useState(false);
  const [source, setSource] = useState<string>();
  const [isBroken, setBroken] = useState(false);
  useEffect(() => {
    const loading = readBlob(chat.host.client, fileId).then((blob) => URL.createObjectURL(blob));
    loading.then(setSource, () => setBroken(true));
    return () => void loading.then(URL.revokeObjectURL, () => {});
  }, [chat, fileId]);
  if (isBroken) return <Card {...props} />;

  // Its room is kept from the start, so that the chat does not jump when it arrives.
  const maxPx = MAX_PICTURE_PX[media.kind === 'sticker' ? 'sticker' : 'photo'];
  const { width = maxPx, height = maxPx, name, kind } = media;
  const scale = Math.min(1, maxPx / Math.max(width, height));
  return (
    <div class="picture" style={{ '--width': `${width * scale}px`, '--ratio': `${width} / ${height}` }}>
      {source && <img src={source} alt={name ?? MEDIA_NAMES[kind]} onError={() => setBroken(true)} />}
      {isSpoiler && !isRevealed && (
        <button class="cover" onClick={() => setRevealed(true)}>
          <span>Show spoiler</span>
        </button>
      )}
    </div>
  );
}

function Card({ chat, media: { kind, file, url, name }, isSpoiler }: AttachmentProps) {
  const title = name ?? MEDIA_NAMES[kind];
  const details = dotted(
    name && MEDIA_NAMES[kind],
    isSpoiler && 'hidden as a spoiler',
    file && describeSize(file.size),
    url && 'not fetched',
  );
  return (
    <div class="card">
      <span class="badge">
        <Icon name={ICONS[kind] ?? 'file'} />
      </span>
      <div>
        <p dir="auto">{title}</p>
        {url && <code>{url}</code>}
        <small>{details}</small>
      </div>
      {chat && file && (
        <IconButton
          icon="save"
          label={`Save ${title}`}
          onClick={() => void chat.attempt(() => chat.host.saveFile(file.id, name ?? kind))}
        />
      )}
    </div>
  );
}
