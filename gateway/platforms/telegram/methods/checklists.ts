import type { Checklist } from '../../../core/content.ts';
import type { Call, Content, Family, Result } from '../call.ts';
import { edit } from '../editing.ts';
import { badContent, badRequest, explained, postponed } from '../errors.ts';
import { Fields } from '../fields.ts';
import { send } from '../sending.ts';
import { readFormatted } from '../wording.ts';

const MAX_TASKS = 30;

export const checklists = {
  sendChecklist(call) {
    const checklist = parseChecklist(call);
    return send(call, () => {
      const content = contentOf(checklist());
      return call.params.text('business_connection_id') ? content : badContent('PREMIUM_ACCOUNT_REQUIRED');
    });
  },

  editMessageChecklist(call) {
    const checklist = parseChecklist(call);
    if (call.params.text('chat_id') === '') badRequest('chat_id is empty');
    const edited = edit<Result<'editMessageChecklist'>>(call, ({ checklist: old }) => {
      if (!old) badRequest('there is no checklist in the message to edit');
      const { tasks, ...rest } = checklist();
      const doneOf = (id: number) => old.tasks.find((task) => task.id === id)?.done ?? [];
      return contentOf({ ...rest, tasks: tasks.map((task) => ({ ...task, done: doneOf(task.id) })) });
    });
    return edited === true ? badRequest('chat_id is empty') : edited;
  },
} satisfies Family;

const contentOf = (checklist: Checklist): Content => ({
  text: '',
  media: { kind: 'checklist', name: checklist.title },
  checklist,
});

/** The title and the tasks lose their formatting, though bad markup is still refused. */
function parseChecklist(call: Call): () => Checklist {
  call.params.required('checklist');
  const value = call.params.json('checklist', "can't parse InputChecklist JSON object");
  const parseText = (fields: Fields, name: string, title: string, limit: number) => {
    fields.string(name);
    const params = fields.check({ texts: ['parse_mode'] });
    return postponed(() => {
      const { text } = readFormatted(call, params, [name, 'parse_mode', `${name}_entities`], false);
      return [...text].length > limit
        ? badContent(`checklist ${title} length must not exceed ${limit}`)
        : text;
    });
  };
  return explained("can't parse InputChecklist", () => {
    const list = new Fields(value);
    const readTitle = parseText(list, 'title', 'title', 255);
    const othersCanAdd = list.flag('others_can_add_tasks');
    const othersCanTick = list.flag('others_can_mark_tasks_as_done');
    const parsed = list.array('tasks').map((item) =>
      explained("can't parse InputChecklistTask", () => {
        const task = new Fields(item);
        return { id: task.integer('id'), readText: parseText(task, 'text', 'task text', 100) };
      }),
    );
    return () => {
      const title = readTitle();
      const tasks = parsed.map(({ id, readText }) => {
        const text = readText();
        return id > 0 ? { id, text, done: [] } : badContent('checklist task identifier must be positive');
      });
      if (tasks.length === 0) badContent('checklist must have at least 1 task');
      if (tasks.length > MAX_TASKS) badContent(`checklist must have at most ${MAX_TASKS} tasks`);
      if (new Set(tasks.map(({ id }) => id)).size < tasks.length) badContent('TODO_ITEM_DUPLICATE');
      return { title, tasks, othersCanAdd, othersCanTick };
    };
  });
}
