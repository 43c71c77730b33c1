import { isDeepStrictEqual } from 'node:util';
import { fail, refuse } from '../../../core/errors.ts';
import type { FlowAnswer, FlowAnswers } from '../../../core/flow-answers.ts';
import { fieldsOf, itemsOf } from '../../../core/json.ts';
import type { FlowField, FlowState } from '../../shared/flow-screens.ts';
import type { Endpoint } from './endpoint.ts';
import { textOf } from './expressions.ts';
import { entryScreensOf, type Fields, type FlowJson, type FlowOffer } from './registry.ts';
import { check, isField, layOut, stop, valueFor, type Shown } from './screen.ts';

/** An endpoint can send a user round in a circle. */
const MAX_SCREENS = 100;

/** One user's way through a flow, as their app would take it. */
export class FlowSession {
  /** What the bot is to get, once the flow is complete. */
  response?: Fields;

  constructor(
    private readonly json: FlowJson,
    private readonly offer: FlowOffer,
    private readonly endpoint: Endpoint,
    readonly state: FlowState = { screen: '', data: {}, forms: {}, links: [] },
  ) {}

  get screen() {
    return layOut(this.json, this.state);
  }

  /** What would take a user the same way again. A name stands alone unless several screens have it. */
  get given(): FlowAnswers {
    const { forms, links } = this.state;
    const isShared = (name: string) => Object.values(forms).filter((form) => name in form).length > 1;
    const answers = Object.entries(forms).flatMap(([screen, form]) =>
      Object.entries(form).map(([name, value]) => [isShared(name) ? `${screen}.${name}` : name, value]),
    );
    return { answers: Object.fromEntries(answers), links: links.length > 0 ? links : undefined };
  }

  async open(): Promise<void> {
    const { action, screen = entryScreensOf(this.json)[0] ?? '', data = {} } = this.offer;
    if (action === 'data_exchange') await this.exchange({ action: 'INIT' });
    else this.enter(screen, data);
  }

  /** Answers the screen's fields from the top, those that an answer reveals included. Gives the keys that it used. */
  async fill(answers: Record<string, FlowAnswer>): Promise<string[]> {
    const { screen } = this.state;
    const keyOf = ({ name, label }: FlowField) =>
      [`${screen}.${name}`, name, label].find((key) => Object.hasOwn(answers, key));
    const used = new Map<string, string>();
    while (!this.response && this.state.screen === screen) {
      const field = this.fields.find(({ item }) => keyOf(item) !== undefined && !used.has(item.name));
      if (!field) break;
      const key = keyOf(field.item)!;
      used.set(field.item.name, key);
      await this.answer(field.item, answers[key]!);
    }
    return [...used.values()];
  }

  async press(label: string): Promise<void> {
    // An answer counts only while its field is shown.
    const kept = this.fields.flatMap(({ item }) =>
      item.value === undefined ? [] : [[item.name, item.value]],
    );
    this.state.forms[this.state.screen] = Object.fromEntries(kept);
    const { shown } = this.screen;
    const { item, component } =
      shown.find((each) => 'isEnabled' in each.item && !isField(each) && each.item.label === label) ??
      stop(`The screen ${this.state.screen} has nothing to press called "${label}".`);
    if ('isEnabled' in item && !item.isEnabled) stop(`"${label}" is disabled.`);
    if (item.kind === 'footer') {
      shown.forEach(requireSimulated);
      this.fields.forEach(check);
    } else this.state.links.push(label);
    await this.perform(fieldsOf(component['on-click-action']));
  }

  /** Goes from the screen that is open to the end. */
  async complete({ answers = {}, links = [] }: FlowAnswers): Promise<void> {
    const unused = new Set(Object.keys(answers));
    for (let count = 0; !this.response; count++) {
      if (count === MAX_SCREENS) stop(`The flow has not ended after ${MAX_SCREENS} screens.`);
      const { screen } = this.state;
      for (const key of await this.fill(answers)) unused.delete(key);
      if (this.response || this.state.screen !== screen) continue;
      const items = this.screen.shown.map(({ item }) => item);
      const { label } =
        items.find((item) => item.kind === 'link' && item.label === links[this.state.links.length]) ??
        items.find(({ kind }) => kind === 'footer') ??
        stop(`The screen ${screen} has no footer. Name what to press in "links".`);
      const before = structuredClone(this.state);
      await this.press(label);
      if (this.response || this.state.screen !== screen) continue;
      const errors = this.fields.flatMap(({ item }) => item.error ?? []);
      if (errors.length > 0) stop(errors.join(' '));
      if (isDeepStrictEqual(before, this.state)) stop(`The flow stays on the screen ${screen}.`);
    }
    // Nothing is sent then, so that a misspelt name cannot pass for a field that was left empty.
    const [missing] = [...unused, ...links.slice(this.state.links.length)];
    if (missing !== undefined) stop(`The flow ended without showing "${missing}".`);
  }

  private get fields(): Shown<FlowField>[] {
    return this.screen.shown.filter(isField);
  }

  private async answer(field: FlowField, answer: FlowAnswer): Promise<void> {
    const value = valueFor(field, answer, this.json.version);
    if (isDeepStrictEqual(value, field.value)) return;
    if (!field.isEnabled) stop(`"${field.label}" is disabled.`);
    (this.state.forms[this.state.screen] ??= {})[field.name] = value;
    // The action is looked up anew, since its payload may hold the answer.
    const component = this.fields.find(({ item }) => item.name === field.name)?.component ?? {};
    const [before, after] = [field.value, value].map((each) => [each].flat().filter(Boolean));
    const added = after?.find((each) => !before?.includes(each));
    const name = added === undefined ? 'on-unselect-action' : 'on-select-action';
    const changed = added ?? before?.find((each) => !after?.includes(each));
    const option = itemsOf(component['data-source']).find(({ id }) => id === changed);
    const action = option?.[name] ?? component[name];
    if (action) await this.perform(fieldsOf(action));
  }

  private async perform({ name, next, payload: given }: Fields): Promise<void> {
    const { screen, data } = this.state;
    const payload = fieldsOf(given);
    if (name === 'complete') this.response = { ...payload, flow_token: this.offer.token };
    else if (name === 'navigate') this.enter(textOf(fieldsOf(next).name), payload);
    else if (name === 'update_data') data[screen] = { ...data[screen], ...payload };
    else if (name === 'data_exchange') await this.exchange({ action: name, screen, data: payload });
    else if (name !== 'open_url')
      refuse(`The flow has an unknown action "${textOf(name)}".`, 'Correct the Flow JSON.');
  }

  private async exchange(request: Fields): Promise<void> {
    const { screen, data } = await this.endpoint({
      version: '3.0',
      ...request,
      flow_token: this.offer.token,
    });
    if (screen === 'SUCCESS' && data.extension_message_response) {
      this.response = fieldsOf(fieldsOf(data.extension_message_response).params);
      return;
    }
    const [from, routes] = [this.state.screen, this.json.routing_model];
    if (from && screen !== from && routes && !routes[from]?.includes(screen))
      stop(`The flow’s endpoint named the screen ${screen}, to which no route leads from ${from}.`);
    const { error_message: error, ...rest } = data;
    this.enter(screen, screen === from ? { ...this.state.data[from], ...rest } : rest);
    if (error) stop(textOf(error));
  }

  private enter(screen: string, data: Fields): void {
    if (!this.json.screens.some(({ id }) => id === screen)) stop(`The flow has no screen "${screen}".`);
    this.state.screen = screen;
    this.state.data[screen] = data;
  }
}

/** What is not simulated can be passed over, unless the user would have to answer it. */
function requireSimulated({ item, component }: Shown): void {
  const demands = [component.required, component['min-uploaded-photos'], component['min-uploaded-documents']];
  if (item.kind === 'not-simulated' && demands.some(Boolean))
    fail(
      'not_simulated',
      `The flow needs an answer to a ${item.label}, which is not simulated.`,
      'Leave "flows" out of the config, and give the flow’s response as the answers.',
    );
}
