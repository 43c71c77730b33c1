import { turnsToShow, type Shown } from '../../gateway/services/describe.ts';

/** A model call's prompt, turn by turn, and then its answer. */
export function Conversation(call: Shown) {
  return (
    <dl class="conversation">
      {turnsToShow(call).map(({ role, text }, index) => (
        <div key={index}>
          <dt>{role}</dt>
          <dd dir="auto">{text}</dd>
        </div>
      ))}
    </dl>
  );
}
