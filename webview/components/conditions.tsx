import prettyMs from 'pretty-ms';
import { describeFault } from '../../gateway/network/faults/describe.ts';
import type { Fault } from '../../gateway/network/faults/schema.ts';
import { describeRule } from '../../gateway/services/describe.ts';
import type { Rule } from '../../gateway/services/rules.ts';
import { clearFaults } from '../actions.ts';
import type { ChatModel } from '../chat-model.ts';
import { faultsInPlay, rulesInPlay } from '../chat-state.ts';
import { PLATFORM_NAMES } from '../wording.ts';
import { Icon, IconButton } from './icon.tsx';

/** What is not normal just now. It never scrolls away, since a forgotten fault looks like a bug in the bot. */
export function Conditions({ chat }: { chat: ChatModel }) {
  const { clockOffsetMs } = chat.state;
  const faults = faultsInPlay(chat.state, chat.target.bot);
  const rules = rulesInPlay(chat.state, chat.target.bot).filter(({ isFromConfig }) => !isFromConfig);
  if (clockOffsetMs === 0 && faults.length + rules.length === 0) return null;
  return (
    <ul class="conditions" aria-label="Faults and clock">
      {clockOffsetMs > 0 && (
        <li title={`Simulated time is ${prettyMs(clockOffsetMs, { verbose: true })} ahead of real time`}>
          <Icon name="clock" />
          <span>Clock +{prettyMs(clockOffsetMs, { unitCount: 2 })}</span>
        </li>
      )}
      {faults.map((fault) => (
        <li key={fault.id} class="fault">
          <Icon name="bolt" />
          <span>{describeHere(chat, fault)}</span>
          <IconButton
            icon="close"
            label={`Clear: ${describeHere(chat, fault)}`}
            onClick={() => void clearFaults(chat, [fault]).then(chat.focusComposer)}
          />
        </li>
      ))}
      {rules.map((rule) => (
        <li key={rule.id} class="fault">
          <Icon name="bolt" />
          <span>{titleOf(rule)}</span>
          <IconButton
            icon="close"
            label={`Clear: ${titleOf(rule)}`}
            onClick={() =>
              void chat.attempt(() => chat.host.client('clearRule', { id: rule.id })).then(chat.focusComposer)
            }
          />
        </li>
      ))}
    </ul>
  );
}

const titleOf = (rule: Rule) => `${rule.service === 'model' ? 'The model' : rule.url} ${describeRule(rule)}`;

/** Its scope is told from where the user stands. */
function describeHere({ state, target }: ChatModel, { bot, platform, threadId, ...fault }: Fault): string {
  const chats = platform && platform !== target.platform ? `on ${PLATFORM_NAMES[platform]}` : 'every chat';
  const thread = threadId === state.threadId ? 'this chat' : 'another chat';
  return `${describeFault(fault)} · ${threadId ? thread : bot || platform ? chats : 'every bot'}`;
}
