import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { HttpRuleFields, ModelRuleFields, type HttpRule, type ModelRule } from '../config/rules.ts';
import type { Workspace } from '../config/workspace.ts';
import { refuse } from '../core/errors.ts';
import { Emitter } from '../core/events.ts';

const MAX_RULES = 10_000;

const State = {
  id: z.int(),
  bot: z.string(),
  isFromConfig: z.boolean(),
  hits: z.int().describe('How many calls it has answered.'),
  hanging: z.array(z.int()).describe('The ids of the calls that it keeps waiting.'),
};
export const Rule = z
  .discriminatedUnion('service', [
    ModelRuleFields.extend({ service: z.literal('model'), ...State }),
    HttpRuleFields.extend({ service: z.literal('http'), ...State }),
  ])
  .meta({ type: 'object' });
export type Rule = z.infer<typeof Rule>;
export type RuleOf<Service extends Rule['service']> = Extract<Rule, { service: Service }>;
export type NewRule = ({ service: 'model' } & ModelRule) | ({ service: 'http' } & HttpRule);

const isUsedUp = ({ times, hits }: Rule) => typeof times === 'number' && hits >= times;

/** The rules that script the model and stub other hosts. Those that were added last until the gateway stops. */
export class Rules {
  readonly changes = new Emitter<Rule[]>();
  private added: Rule[] = [];
  private readonly configured = new Map<string, { written: unknown; rules: Rule[] }>();
  private lastId = 0;

  constructor(private readonly workspace: Workspace) {
    workspace.changes.subscribe(() => this.readConfig());
    this.readConfig();
  }

  /** In the order in which they are tried: counted ones as they came, lasting ones newest first, then the config's. */
  list(): Rule[] {
    const lasts = ({ times }: Rule) => times === 'always';
    return [
      ...this.added.filter((rule) => !lasts(rule)),
      ...this.added.filter(lasts).toReversed(),
      ...[...this.configured.values()].flatMap(({ rules }) => rules),
    ].filter((rule) => !isUsedUp(rule) || rule.hanging.length > 0);
  }

  of<Service extends Rule['service']>(service: Service, bot: string): RuleOf<Service>[] {
    return this.list().filter(
      (rule): rule is RuleOf<Service> => rule.service === service && rule.bot === bot && !isUsedUp(rule),
    );
  }

  add(bot: string, given: NewRule): Rule {
    this.added = this.added.filter((rule) => !isUsedUp(rule) || rule.hanging.length > 0);
    if (this.added.length >= MAX_RULES) refuse(`There are ${MAX_RULES} rules already.`, 'Clear some first.');
    const rule = this.create(bot, given, false);
    this.added.push(rule);
    this.publish();
    return rule;
  }

  /** Gives the first rule that fits a call, and counts the call against it. */
  take<Service extends Rule['service']>(
    service: Service,
    bot: string,
    fits: (rule: RuleOf<Service>) => boolean,
  ): RuleOf<Service> | undefined {
    const rule = this.of(service, bot).find(fits);
    if (!rule) return undefined;
    rule.hits++;
    this.publish();
    return rule;
  }

  /** Settles once the rule is gone, or the signal has aborted. */
  async keepWaiting(rule: Rule, callId: number, signal: AbortSignal): Promise<void> {
    rule.hanging.push(callId);
    this.publish();
    await new Promise<void>((resolve) => {
      const end = () => (unsubscribe(), resolve());
      const unsubscribe = this.changes.subscribe((rules) => rules.some(({ id }) => id === rule.id) || end());
      signal.addEventListener('abort', end);
      if (signal.aborted) end();
    });
    rule.hanging = rule.hanging.filter((id) => id !== callId);
    this.publish();
  }

  /** The config's rules stay. Says how many were cleared. */
  clear(isWanted: (rule: Rule) => boolean): number {
    const before = this.list().length;
    this.added = this.added.filter((rule) => !isWanted(rule));
    this.publish();
    return before - this.list().length;
  }

  private create(bot: string, given: NewRule, isFromConfig: boolean): Rule {
    const { times = isFromConfig || given.service === 'http' ? 'always' : 1 } = given;
    return { ...given, times, id: ++this.lastId, bot, isFromConfig, hits: 0, hanging: [] };
  }

  /** A bot's counts start over only if its rules were edited. */
  private readConfig(): void {
    const before = new Map(this.configured);
    this.configured.clear();
    for (const { name, model = [], http = [] } of this.workspace.config.bots) {
      const written = [
        ...model.map((rule) => ({ ...rule, service: 'model' as const })),
        ...http.map((rule) => ({ ...rule, service: 'http' as const })),
      ];
      const known = before.get(name);
      const isSame = known && isDeepStrictEqual(known.written, written);
      const rules = isSame ? known.rules : written.map((rule) => this.create(name, rule, true));
      this.configured.set(name, { written, rules });
    }
    if (!isDeepStrictEqual(before, this.configured)) this.publish();
  }

  private publish(): void {
    this.changes.emit(this.list().map((rule) => ({ ...rule, hanging: [...rule.hanging] })));
  }
}
