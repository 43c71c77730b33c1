import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Poll } from '../../gateway/core/content.ts';
import type { Message } from '../../gateway/core/message.ts';
import { countOf } from '../../gateway/core/wording.ts';
import { vote } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { actorOf, nameOf } from '../chat-state.ts';
import { dotted } from '../plain-text.ts';

interface Props {
  chat?: ChatModel;
  message: Message;
  poll: Poll;
  /** Its description. */
  children?: ComponentChildren;
}

export function PollCard({ chat, message, poll, children }: Props) {
  const { question, options, allowsMultiple, allowsRevoting, isAnonymous, correct, explanation } = poll;
  const [ticked, setTicked] = useState<number[]>([]);
  const actor = (chat && actorOf(chat.state)) ?? '';
  const hasVoted = options.some(({ voters }) => voters.includes(actor));
  const isOver = poll.isClosed || message.isDeleted || !chat;
  const cast = async (chosen: number[]) => chat && vote(chat, message, chosen);
  const showsResults = hasVoted || isOver;
  const total = new Set(options.flatMap(({ voters }) => voters)).size;
  const summary = dotted(
    `${isAnonymous ? 'Anonymous' : 'Public'} ${correct ? 'quiz' : 'poll'}`,
    countOf(total, 'vote'),
    poll.isClosed && 'closed',
  );

  const result = ({ text, voters }: Poll['options'][number], index: number) => (
    <div class="result" key={index}>
      <span dir="auto">{text}</span>
      <span>{Math.round((100 * voters.length) / (total || 1))}%</span>
      <progress aria-label={text} value={voters.length} max={total || 1} />
      <small>
        {dotted(
          correct?.includes(index) && 'Correct',
          voters.includes(actor) && 'Your vote',
          !isAnonymous && voters.map((voter) => nameOf(chat?.state, voter)).join(', '),
        )}
      </small>
    </div>
  );
  const choice = ({ text }: Poll['options'][number], index: number) =>
    allowsMultiple ? (
      <label key={index}>
        <input
          type="checkbox"
          checked={ticked.includes(index)}
          onChange={({ currentTarget: { checked } }) =>
            setTicked(checked ? [...ticked, index] : ticked.filter((other) => other !== index))
          }
        />
        <bdi>{text}</bdi>
      </label>
    ) : (
      <button key={index} class="secondary" dir="auto" onClick={() => void cast([index])}>
        {text}
      </button>
    );

  return (
    <div class="poll" role="group" aria-label={question}>
      {children && <div dir="auto">{children}</div>}
      <strong dir="auto">{question}</strong>
      <small>{summary}</small>
      {options.map(showsResults ? result : choice)}
      {showsResults && explanation && <p dir="auto">{explanation}</p>}
      {!showsResults && allowsMultiple && (
        <button disabled={ticked.length === 0} onClick={() => void cast(ticked).then(() => setTicked([]))}>
          Vote
        </button>
      )}
      {hasVoted && allowsRevoting && !isOver && (
        <button class="secondary" onClick={() => void cast([])}>
          Retract vote
        </button>
      )}
    </div>
  );
}
