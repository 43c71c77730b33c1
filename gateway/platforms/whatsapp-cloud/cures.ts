import type { BotLibrary } from '../definition.ts';

export const CLOUD_LIBRARIES: BotLibrary[] = [
  {
    name: 'pywa',
    language: 'python',
    modules: ['pywa', 'pywa_async'],
    cures: {
      uncaught: 'a refused send raises pywa.errors.WhatsAppError, which each handler should catch.',
      'rate-limit': 'catch pywa.errors.ThrottlingError around each send.',
      'long-text': 'msg.reply_text does not split, so call it once for each 4,096 characters.',
      'lost-state':
        'a wait_for_reply ends with the process, so store each user’s step, and read it in on_message.',
      'shared-state': 'keep it by the user in msg.from_user, and answer with msg.reply_text.',
      unwrapping:
        'msg.text is None for media, so filter with @wa.on_message(filters.text), or read msg.caption.',
      signature: 'pass app_secret to WhatsApp(), which then checks the signature itself.',
    },
  },
  {
    name: 'Express',
    language: 'javascript',
    modules: ['express'],
    isServer: true,
    cures: {
      uncaught: 'put try and catch inside an async route: version 4 does not catch what it rejects with.',
      concurrency: 'call res.sendStatus(200) first, and do the slow work after it.',
      unwrapping:
        'read req.body.entry[].changes[].value.messages ?? [], and check each one’s type before text.body.',
      signature: 'keep the bytes with express.json({ verify: (req, res, buf) => { req.rawBody = buf; } }).',
    },
  },
  {
    name: 'Flask',
    language: 'python',
    modules: ['flask'],
    isServer: true,
    cures: {
      uncaught:
        'an exception in a view becomes a 500, so catch it there, or in @app.errorhandler(Exception).',
      'shared-state':
        'flask.session needs a cookie that Meta never sends, so keep it by the message’s sender.',
      concurrency: 'hand the slow work to a thread or a queue, and return from the view at once.',
      unwrapping:
        'read value.get("messages", []) in request.get_json(), and check each one’s "type" before "text".',
      signature: 'those bytes are request.get_data().',
    },
  },
];
