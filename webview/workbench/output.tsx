import type { TargetedSubmitEvent } from 'preact';
import type { BotInfo } from '../../gateway/api/schemas.ts';
import { ProblemBanner } from '../components/banners.tsx';
import { describeBotState } from '../summaries.ts';
import { useLive } from './use-live.ts';
import type { Workbench } from './workbench.ts';

/** What the bot has printed in its current or last run, and the answer to its prompt. */
export function BotOutput({ bench, bot }: { bench: Workbench; bot: BotInfo }) {
  const { name, prompt, managed } = bot;
  const { answer, problem } = useLive(
    bench.host,
    () => bench.client('getBotOutput', { name }),
    (event) => (event.type === 'output' || event.type === 'bot') && event.bot === name,
  );

  function reply(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const line = String(new FormData(event.currentTarget).get('line'));
    event.currentTarget.reset();
    void bench.attempt(() => bench.client('answerBot', { name, line }));
  }

  return (
    <>
      <div class="tools">
        <bdi>{name}</bdi> <small>{describeBotState(bot)}</small>
      </div>
      {problem && !bench.state.gatewayProblem && <ProblemBanner problem={problem} />}
      <div class="output" role="region" aria-label={`Output of ${name}`} tabIndex={0}>
        {answer?.lines.length === 0 ? (
          <p class="placeholder">
            {managed
              ? 'What the bot prints appears here.'
              : 'A bot that you start yourself prints in your terminal.'}
          </p>
        ) : (
          <pre>{answer?.lines.join('\n')}</pre>
        )}
      </div>
      {prompt !== undefined && (
        <form class="tools" onSubmit={reply}>
          <label>
            <bdi>{prompt}</bdi> <input name="line" autocomplete="off" />
          </label>
          <button>Answer</button>
        </form>
      )}
    </>
  );
}
