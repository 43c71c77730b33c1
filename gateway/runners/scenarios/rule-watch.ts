import type { Step } from '../../actions/index.ts';
import type { GatewayEvent } from '../../api/events.ts';

type RuleStep = Step<'model' | 'http'>;

export const UNUSED_RULE =
  'This answered no call, so it tested nothing. Correct what it matches, or if it need not answer, add "optional: true".';

/** A stub that only answers is part of the bot's world, which the bot need not visit. */
const mustHit = (step: RuleStep) =>
  !step.optional &&
  (step.do === 'model' || (step.status ?? 0) >= 400 || Boolean(step.delay ?? step.hang ?? step.breakOff));

/** Which of the `model` and `http` steps are yet to answer a call. */
export class RuleWatch {
  private readonly unused = new Map<number, RuleStep>();
  private adding?: RuleStep;
  private lastId = 0;

  /** Call it just before a step is performed. */
  expect(step: Step): void {
    this.adding = (step.do === 'model' || step.do === 'http') && mustHit(step) ? step : undefined;
  }

  owed(verb?: RuleStep['do']): RuleStep | undefined {
    return [...this.unused.values()].find((step) => step.do === (verb ?? step.do));
  }

  onEvent(event: GatewayEvent): void {
    if (event.type !== 'rules') return;
    const added = event.rules.find(({ id, isFromConfig }) => id > this.lastId && !isFromConfig);
    if (added && this.adding) this.unused.set(added.id, this.adding);
    this.lastId = added?.id ?? this.lastId;
    // A rule that is used up leaves the list.
    const untouched = new Set(event.rules.flatMap(({ id, hits }) => (hits === 0 ? id : [])));
    for (const id of this.unused.keys()) if (!untouched.has(id)) this.unused.delete(id);
  }
}
