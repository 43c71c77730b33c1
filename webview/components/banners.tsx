import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { BotInfo } from '../../gateway/api/schemas.ts';
import type { Problem } from '../../gateway/core/errors.ts';
import { countOf } from '../../gateway/core/wording.ts';
import type { ChatModel } from '../chat-model.ts';
import { DURATION_OPTIONS, OTHER } from './duration-options.ts';
import { Select } from './select.tsx';

export function Banners({ chat }: { chat: ChatModel }) {
  const { gatewayProblem, loadProblem, actionProblem, bot } = chat.state;
  const { runInEditor } = chat.host;
  if (gatewayProblem) {
    const isDown = gatewayProblem.code === 'gateway_unavailable';
    // Whether the record is still on the disk cannot be known from here, so nothing is promised about it.
    const fix = runInEditor
      ? 'Nothing can be sent until it is back.'
      : 'This page reconnects when it is back. If "threadlab serve" prints a new address, open that.';
    return (
      <ProblemBanner problem={isDown ? { message: 'The gateway is not running.', fix } : gatewayProblem}>
        {runInEditor && <button onClick={() => runInEditor('startGateway')}>Start gateway</button>}
      </ProblemBanner>
    );
  }
  return (
    <>
      {loadProblem && (
        <ProblemBanner
          problem={{ message: 'Earlier messages could not be loaded.', fix: loadProblem.message }}
        >
          <button onClick={() => void chat.reload()}>Try again</button>
        </ProblemBanner>
      )}
      {bot === null && (
        <ProblemBanner
          problem={{
            message: `${chat.target.bot} is not in threadlab.json.`,
            fix: 'Nothing will answer here.',
          }}
        />
      )}
      {bot && <BotBanner chat={chat} bot={bot} />}
      {actionProblem && <ProblemBanner problem={actionProblem} />}
    </>
  );
}

export function ProblemBanner(props: { problem: Omit<Problem, 'code'>; children?: ComponentChildren }) {
  const { message, fix, output = [] } = props.problem;
  return (
    <section class="banner problem" role="alert">
      <p>
        <strong>{message}</strong> {fix}
      </p>
      {output.length > 0 && (
        <pre tabIndex={0} aria-label="The bot’s last lines">
          {output.join('\n')}
        </pre>
      )}
      {props.children && <div class="actions">{props.children}</div>}
    </section>
  );
}

function BotBanner({ chat, bot }: { chat: ChatModel; bot: BotInfo }) {
  const { runInEditor } = chat.host;
  if (bot.problem) {
    return (
      <ProblemBanner problem={bot.problem}>
        {runInEditor && (
          <button class="secondary" onClick={() => runInEditor('showOutput')}>
            Show output
          </button>
        )}
        {bot.state === 'failed' && <button onClick={() => void chat.startBot()}>Start bot</button>}
      </ProblemBanner>
    );
  }
  const access = bot[chat.target.platform];
  if (bot.state === 'waiting' && access) {
    return (
      <section class="banner">
        <p>
          <strong>Start {bot.name} yourself,</strong> with the API address <code>{access.apiRoot}</code> and
          the token <code>{access.token}</code>
        </p>
      </section>
    );
  }
  return bot.state === 'stopped' ? <OutageBanner chat={chat} name={bot.name} /> : null;
}

function OutageBanner({ chat, name }: { chat: ChatModel; name: string }) {
  const [choice, setChoice] = useState('');
  const [typed, setTyped] = useState('');
  const [isBusy, setBusy] = useState(false);
  const waiting = chat.state.recent.filter(({ delivery }) => delivery === 'queued').length;

  async function bringBack(event: Event) {
    event.preventDefault();
    setBusy(true);
    await chat.startBot(choice === OTHER ? typed : choice || undefined);
    setBusy(false);
  }

  return (
    <form class="banner" onSubmit={bringBack}>
      <p role="status">
        <strong>{name} is offline.</strong>{' '}
        {waiting > 0 ? `${countOf(waiting, 'message')} waiting.` : 'What you send will wait for it.'}
      </p>
      <div class="actions">
        <Select
          label="Time that passes"
          value={choice}
          options={[['', 'None'], ...DURATION_OPTIONS]}
          onPick={setChoice}
        />
        {choice === OTHER && (
          <input
            aria-label="Duration"
            placeholder="90m"
            size={5}
            required
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        )}
        <button disabled={isBusy}>Start bot</button>
      </div>
    </form>
  );
}
