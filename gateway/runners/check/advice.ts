import { gistOf } from '../../driver/stack.ts';
import type { Call } from '../../network/traffic/schema.ts';
import type { Advice } from '../../platforms/definition.ts';

/** By what the user met, whichever drill led there. */
export const ADVICE = {
  exit: {
    cause: 'An error in the code that handles this update is caught nowhere, so it ends the process.',
    cure: 'Fix that error, and catch errors around each update, so that one user cannot stop the bot for all.',
    topic: 'uncaught',
  },
  deaf: {
    cause: 'The code that handles this update never returns, or ends the loop that takes updates.',
    cure: 'Never wait for a user’s next message inside a handler, give each call a timeout, and keep the loop going after an error.',
    topic: 'concurrency',
  },
  flood: {
    cause: 'The bot answers in a loop, or answers its own messages.',
    cure: 'Send one answer for each update, confirm it, and skip the messages that the bot itself has sent.',
  },
  error: {
    cause: 'The code that handles this action throws.',
    cure: 'Fix the error that the bot printed. Where the input is at fault, check it first, and tell the user what is wanted.',
  },
  promise: {
    cause: 'The work that follows the sign of life fails, or returns early, and nobody is told.',
    cure: 'End every turn that began with an answer or an apology: catch its errors and say that it failed.',
    topic: 'uncaught',
  },
  unhandled: {
    cause: 'The bot offers this, and no handler matches it.',
    cure: 'Make the handler’s command, text or data the same as what is offered, or stop offering it.',
  },
  missingValue: {
    cause:
      'The bot puts a value into its text that can be absent, such as a last name, a username or a stored answer.',
    cure: 'Give each such value a default, or leave it out of the text.',
  },
  openPress: {
    cause: 'The handler of this button does not answer the callback query.',
    cure: 'Call answerCallbackQuery for every press, even with no text.',
    topic: 'open-press',
  },
  openPayment: {
    cause:
      'The bot has no handler for the pre-checkout or the shipping query, or does not ask for those updates.',
    cure: 'Answer each with answerPreCheckoutQuery or answerShippingQuery within 10 s, and list both in allowed_updates if you set that.',
    topic: 'pre-checkout',
  },
  webhook: {
    cause: 'An error in the code that handles this update reaches the HTTP response.',
    cure: 'Check an update’s kind before reading its fields, catch errors around each one, and respond with 200.',
    topic: 'uncaught',
  },
  signature: {
    cause:
      'The signature is checked against JSON that was parsed and written again, which differs for some characters.',
    cure: 'Compute the signature over the raw bytes of the request.',
    topic: 'signature',
  },
} satisfies Record<string, Advice>;

/** By the platform's reason. The first match wins. */
const REFUSALS: [reason: RegExp, advice: Advice][] = [
  [
    /BUTTON_DATA_INVALID/,
    {
      cause: 'A button’s data is longer than 64 bytes.',
      cure: 'Put a short id or an index in the button, and keep the rest in the bot.',
    },
  ],
  [
    /file is too big/,
    {
      cause: 'A user can send a file of any size, and getFile refuses one of over 20 MB.',
      cure: 'Look at file_size before you download, and tell the user what the limit is.',
    },
  ],
  [
    /parse entities/,
    {
      cause: 'Text from a user, a name or a model is put into markup without being escaped.',
      cure: 'Escape all that the bot did not write itself, and send plain text when a formatted send is refused.',
      topic: 'markup',
    },
  ],
  [
    /too.long|at most|max(imum)? length|exceeds/i,
    {
      cause: 'A text is longer than the platform takes there.',
      cure: 'Split a long text into several messages, and shorten captions and labels to their limits.',
      topic: 'long-text',
    },
  ],
  [
    /empty|non-empty/i,
    {
      cause: 'The bot sends a value that can be empty.',
      cure: 'Check for that first, and say something in its place.',
    },
  ],
  [
    /upgraded to a supergroup/,
    {
      cause: 'The bot keeps a group’s id, which changes when the group becomes a supergroup.',
      cure: 'On a message with migrate_to_chat_id, or a refusal that has it, store the new id and send again.',
      topic: 'migration',
    },
  ],
  [
    /24 hours|re-engagement/i,
    {
      cause: 'More than 24 hours after a user’s last message, only a template can reach them.',
      cure: 'Send whatever may come that late as an approved template.',
    },
  ],
  [
    /thread not found/,
    {
      cause: 'The bot sends back message_thread_id, which a reply has even outside a topic.',
      cure: 'Pass message_thread_id only when is_topic_message is true.',
    },
  ],
];

export const adviceOnRefusal = ({ reason = '' }: Pick<Call, 'reason'>): Advice =>
  REFUSALS.find(([pattern]) => pattern.test(reason))?.[1] ?? {
    cause: 'The bot makes a call that the platform refuses, and does not recover.',
    cure: 'Correct the call as the platform’s reason says. Catch its error, and give the user the answer in another way.',
  };

/** What every drill that meets a refusal reports of it, so that all make one finding. */
export const causeOfRefusal = (call: Call) => ({
  fingerprint: `refused: ${gistOf(call.reason ?? call.method)}`,
  advice: adviceOnRefusal(call),
});
