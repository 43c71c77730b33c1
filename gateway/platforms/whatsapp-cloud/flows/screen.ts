import { z } from 'zod';
import { messageOf, refuse } from '../../../core/errors.ts';
import { FlowAnswer } from '../../../core/flow-answers.ts';
import { fieldsOf, itemsOf } from '../../../core/json.ts';
import type { FlowField, FlowItem, FlowState } from '../../shared/flow-screens.ts';
import { evaluate, resolve, textOf } from './expressions.ts';
import { Fields, type FlowJson } from './registry.ts';

/** Something on a screen, with the component that it comes from. */
export interface Shown<Item extends FlowItem = FlowItem> {
  item: Item;
  /** Its properties as they now stand. */
  component: Fields;
}

const INPUTS: Record<string, FlowField['input']> = {
  TextInput: 'line',
  TextArea: 'lines',
  DatePicker: 'date',
  CalendarPicker: 'date',
  Dropdown: 'one',
  RadioButtonsGroup: 'one',
  CheckboxGroup: 'many',
  ChipsSelector: 'many',
  OptIn: 'consent',
};

export const isField = (shown: Shown): shown is Shown<FlowField> => shown.item.kind === 'field';

/** What the state's screen shows. A field that has no answer yet is given its first value in the state. */
export function layOut({ screens }: FlowJson, state: FlowState): { title: string; shown: Shown[] } {
  const {
    id,
    title = id,
    layout,
  } = screens.find((screen) => screen.id === state.screen) ??
  refuse(`The flow has no screen ${state.screen}.`, 'Open it again.');
  return { title: textOf(resolve(title, state)), shown: show(layout.children, state, {}) };
}

function show(children: unknown, state: FlowState, form: Fields): Shown[] {
  return itemsOf(children).flatMap(
    ({ children: inner, then, else: otherwise, cases, condition, ...given }) => {
      const component = fieldsOf(resolve(given, state));
      if (component.visible === false) return [];
      switch (component.type) {
        case 'Form':
          return show(inner, state, component);
        case 'If':
          return show(
            evaluate(textOf(condition).replace(/^`|`$/g, ''), state) ? then : otherwise,
            state,
            form,
          );
        case 'Switch':
          return show(fieldsOf(cases)[textOf(component.value)], state, form);
        case 'NavigationList':
          return itemsOf(component['list-items']).map((entry) => ({
            item: { kind: 'link', label: textOf(fieldsOf(entry['main-content']).title), isEnabled: true },
            component: { ...component, ...entry },
          }));
        default:
          return [{ item: itemOf(component, state, form), component }];
      }
    },
  );
}

function itemOf(component: Fields, state: FlowState, form: Fields): FlowItem {
  const type = textOf(component.type);
  const label = [component.label ?? component.text].flat().map(textOf).join('\n');
  const isEnabled = component.enabled !== false;
  if (/^Text(Heading|Subheading)$/.test(type)) return { kind: 'heading', label };
  if (/^(TextBody|TextCaption|RichText)$/.test(type)) return { kind: 'text', label };
  if (type === 'Footer') return { kind: 'footer', label, isEnabled };
  if (type === 'EmbeddedLink') return { kind: 'link', label, isEnabled };
  const input = INPUTS[type];
  if (!input || component.mode === 'range') return { kind: 'not-simulated', label: type };

  const name = textOf(component.name);
  const values = (state.forms[state.screen] ??= {});
  const first = FlowAnswer.safeParse(component['init-value'] ?? fieldsOf(form['init-values'])[name]).data;
  if (first !== undefined) values[name] ??= first;
  const options = itemsOf(component['data-source']).filter(({ enabled }) => enabled !== false);
  return {
    kind: 'field',
    name,
    label: label || name,
    input: textOf(component['input-type']).startsWith('pass') ? 'password' : input,
    isRequired: component.required === true,
    isEnabled,
    hint: textOf(component['helper-text'] ?? component.description) || undefined,
    error: textOf(component['error-message'] ?? fieldsOf(form['error-messages'])[name]) || undefined,
    options: /one|many/.test(input)
      ? options.map(({ id, title }) => ({ id: textOf(id), title: textOf(title) }))
      : undefined,
    value: values[name],
  };
}

/** Why a flow does not go on, as its user would be told. */
export class FlowStop extends Error {}

export function stop(reason: string): never {
  throw new FlowStop(reason);
}

/** An answer as the field holds it. Before version 5.0 a date is held in milliseconds. */
export function valueFor({ label, input, options = [] }: FlowField, answer: FlowAnswer, version: string) {
  if (input === 'consent')
    return z.stringbool().safeParse(String(answer)).data ?? stop(`"${label}" takes true or false.`);
  const texts = [answer].flat().map(String).filter(Boolean);
  const idOf = (text: string) =>
    (options.find(({ id }) => id === text) ?? options.find(({ title }) => title === text))?.id ??
    stop(`"${label}" has no option "${text}". It has: ${options.map(({ title }) => title).join(', ')}.`);
  if (input === 'many') return [...new Set(texts.map(idOf))];
  const [text = '', another] = texts;
  if (another) stop(`"${label}" takes one answer.`);
  if (input === 'one') return text && idOf(text);
  if (input !== 'date' || text === '') return text;
  if (Number(version) < 5 && /^\d+$/.test(text)) return text;
  if (!z.iso.date().safeParse(text).success) stop(`"${label}" takes a date such as 2030-01-31.`);
  return Number(version) < 5 ? String(Date.parse(text)) : text;
}

const FORMATS: Record<string, RegExp> = {
  number: /^-?\d+([.,]\d+)?$/,
  passcode: /^\d+$/,
  phone: /^\+?[\d ().-]+$/,
  email: z.regexes.email,
};

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    return refuse(`The flow has a bad pattern: ${messageOf(error)}`, 'Correct the Flow JSON.');
  }
}

const timeOf = (date: unknown) => (/^\d+$/.test(textOf(date)) ? Number(date) : Date.parse(textOf(date)));

/** What the user's app checks before it lets the footer be pressed. */
export function check({ item: { label, input, isRequired, value }, component }: Shown<FlowField>): void {
  const size = Array.isArray(value) ? value.length : Array.from(textOf(value === false ? '' : value)).length;
  if (size === 0) return isRequired ? stop(`"${label}" is required.`) : undefined;
  const [min, max, unit] =
    input === 'many'
      ? [component['min-selected-items'], component['max-selected-items'], 'options']
      : [component['min-chars'], component['max-chars'] ?? component['max-length'], 'characters'];
  if (size < Number(min)) stop(`"${label}" takes at least ${textOf(min)} ${unit}.`);
  if (size > Number(max)) stop(`"${label}" takes at most ${textOf(max)} ${unit}.`);
  const [format, pattern] = [textOf(component['input-type']), textOf(component.pattern)];
  if (FORMATS[format]?.test(textOf(value)) === false) stop(`"${label}" is not a valid ${format}.`);
  if (!compile(pattern).test(textOf(value))) stop(`"${label}" does not match ${pattern}.`);
  if (input !== 'date') return;
  const time = timeOf(value);
  const day = new Date(time).toLocaleDateString('en-US', { weekday: 'short', timeZone: 'UTC' });
  const isClosed =
    time < timeOf(component['min-date']) ||
    time > timeOf(component['max-date']) ||
    [component['unavailable-dates']].flat().map(timeOf).includes(time) ||
    ![component['include-days'] ?? day].flat().includes(day);
  if (isClosed) stop(`"${label}" does not offer that date.`);
}
