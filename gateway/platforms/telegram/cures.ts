import type { BotLibrary } from '../definition.ts';

export const TELEGRAM_LIBRARIES: BotLibrary[] = [
  {
    name: 'grammY',
    language: 'javascript',
    modules: ['grammy'],
    cures: {
      uncaught: 'bot.catch(handler) takes the errors of all handlers while the bot polls.',
      'open-press': 'await ctx.answerCallbackQuery() in each bot.callbackQuery handler.',
      'rate-limit': 'bot.api.config.use(autoRetry()), from @grammyjs/auto-retry, does that for every call.',
      markup: 'send with parse_mode "HTML", and replace &, < and > in each value with their entities.',
      'long-text': 'ctx.reply does not split, so call it once for each 4,096 characters.',
      'lost-state': 'session() keeps its data in memory unless you give it a storage adapter as "storage".',
      'shared-state': 'install session() and keep it in ctx.session, which is one for each chat.',
      concurrency:
        'bot.start() takes one update at a time, so use run(bot) and sequentialize from @grammyjs/runner.',
      'pre-checkout': 'add bot.on("pre_checkout_query", (ctx) => ctx.answerPreCheckoutQuery(true)).',
      migration: 'bot.on("message:migrate_to_chat_id") gives the new id in ctx.msg.migrate_to_chat_id.',
      unwrapping: 'filter with bot.on("message:text"), or read ctx.msg?.text ?? ctx.msg?.caption.',
    },
  },
  {
    name: 'Telegraf',
    language: 'javascript',
    modules: ['telegraf'],
    cures: {
      uncaught: 'bot.catch(handler) takes the errors of all handlers, if each awaits its calls.',
      'open-press': 'await ctx.answerCbQuery() in each bot.action handler.',
      'rate-limit': 'the wait is in error.parameters.retry_after of the TelegramError.',
      markup: 'build the text with fmt and bold from "telegraf/format", which need no escaping.',
      'long-text': 'ctx.reply does not split, so call it once for each 4,096 characters.',
      'lost-state': 'session() keeps its data, and that of scenes, in memory unless you give it a "store".',
      'shared-state': 'install session() and keep it in ctx.session, which is one for each user in a chat.',
      concurrency:
        'polling waits for every handler of a batch, so start long work without awaiting it, and give it a .catch.',
      'pre-checkout': 'add bot.on("pre_checkout_query", (ctx) => ctx.answerPreCheckoutQuery(true)).',
      migration: 'handle bot.on(message("migrate_to_chat_id")), with message from "telegraf/filters".',
      unwrapping: 'filter with bot.on(message("text")), with message from "telegraf/filters".',
    },
  },
  // Its version 2 shares no API with those before, and is known by the class that the bot imports.
  {
    name: 'node-telegram-bot-api',
    language: 'javascript',
    modules: ['node-telegram-bot-api'],
    fits: (source) => !/\bnew Bot\(/.test(source),
    cures: {
      uncaught:
        'nothing catches what a listener rejects with, so await each call inside try and catch, in every bot.on and bot.onText.',
      'open-press': 'call bot.answerCallbackQuery(query.id) in bot.on("callback_query").',
      'rate-limit': 'the wait is in error.response.body.parameters.retry_after.',
      markup: 'send with parse_mode "HTML", and replace &, < and > in each value with their entities.',
      'long-text': 'bot.sendMessage does not split, so await it once for each 4,096 characters.',
      'lost-state':
        'listeners from bot.once and bot.onReplyToMessage end with the process, so store each chat’s step under msg.chat.id.',
      'shared-state':
        'bot.on and bot.once hear every chat, so add them once, and keep each chat’s step under msg.chat.id.',
      'pre-checkout':
        'add bot.on("pre_checkout_query", (query) => bot.answerPreCheckoutQuery(query.id, true)).',
      migration: 'bot.on("migrate_to_chat_id") gives the new id in msg.migrate_to_chat_id.',
      unwrapping:
        'bot.on("message") hears every kind, so use bot.on("text"), or read msg.text ?? msg.caption.',
    },
  },
  {
    name: 'node-telegram-bot-api',
    language: 'javascript',
    modules: ['node-telegram-bot-api'],
    fits: (source) => /\bnew Bot\(/.test(source),
    cures: {
      uncaught: 'bot.catch(handler) takes the errors of all handlers, if each awaits its calls.',
      'open-press': 'await ctx.answerCallbackQuery() in bot.on("callback_query").',
      'rate-limit': 'a 429 is retried by default, and one that is thrown has its wait in error.retryAfter.',
      markup: 'build the text with EntityBuilder, which needs no escaping.',
      'long-text': 'ctx.reply does not split, so call it once for each 4,096 characters.',
      'lost-state': 'ctx.state lasts for one update, so store the rest under ctx.chatId.',
      'shared-state': 'keep it under ctx.chatId, and answer with ctx.reply.',
      'pre-checkout': 'call ctx.api.answerPreCheckoutQuery in bot.on("pre_checkout_query").',
      migration: 'the refusal has the new id in error.migrateToChatId.',
      unwrapping: 'read ctx.message?.text ?? ctx.message?.caption, since either can be absent.',
    },
  },
  {
    name: 'aiogram',
    language: 'python',
    modules: ['aiogram'],
    // These cures are for version 3.
    fits: (source) => !/executor\.start_|aiogram\.contrib/.test(source),
    cures: {
      uncaught: 'a handler under @dp.errors() gets the errors of all others, and can tell the user.',
      'open-press':
        'await callback.answer(), or add dp.callback_query.middleware(CallbackAnswerMiddleware()) once.',
      'rate-limit': 'catch TelegramRetryAfter, and await asyncio.sleep(error.retry_after).',
      markup: 'pass each value through aiogram.html.quote, or aiogram.md.quote for MarkdownV2.',
      'long-text': 'message.answer does not split, so call it once for each 4,096 characters.',
      'lost-state':
        'the default MemoryStorage forgets, so pass Dispatcher(storage=RedisStorage.from_url(url)).',
      'shared-state': 'keep it in the FSMContext, with state.update_data and state.get_data.',
      concurrency:
        'a blocking call stops every chat, so use an async client, or await asyncio.to_thread(call).',
      'pre-checkout': 'add a handler under @dp.pre_checkout_query() that awaits query.answer(ok=True).',
      migration: 'handle @dp.message(F.migrate_to_chat_id), and catch TelegramMigrateToChat.',
      unwrapping: 'filter with @dp.message(F.text), or read message.text or message.caption.',
    },
  },
  {
    name: 'python-telegram-bot',
    language: 'python',
    modules: ['telegram'],
    packages: ['python-telegram-bot'],
    // These cures are for version 20 and later.
    fits: (source) => !/\bUpdater\(/.test(source),
    cures: {
      uncaught:
        'application.add_error_handler(callback) gets the errors of all handlers, and can tell the user.',
      'open-press': 'await update.callback_query.answer() in each CallbackQueryHandler.',
      'rate-limit':
        'build the application with .rate_limiter(AIORateLimiter(max_retries=3)), from the "rate-limiter" extra.',
      markup:
        'pass each value through telegram.helpers.escape_markdown(value, version=2), or html.escape for HTML.',
      'long-text': 'reply_text does not split, so cut the text at MessageLimit.MAX_TEXT_LENGTH.',
      'lost-state':
        'build the application with .persistence(PicklePersistence(path)), and give each ConversationHandler a name and persistent=True.',
      'shared-state': 'keep it in context.user_data or context.chat_data.',
      concurrency:
        'give the slow handler block=False, or build the application with .concurrent_updates(True).',
      'pre-checkout': 'add a PreCheckoutQueryHandler that awaits update.pre_checkout_query.answer(ok=True).',
      migration: 'handle filters.StatusUpdate.MIGRATE, and catch ChatMigrated, which has new_chat_id.',
      unwrapping: 'update.message is None for an edit or a channel’s post, so read update.effective_message.',
    },
  },
  {
    name: 'pyTelegramBotAPI',
    language: 'python',
    modules: ['telebot'],
    packages: ['pytelegrambotapi'],
    cures: {
      uncaught: 'give the bot an exception_handler, and run it with bot.infinity_polling().',
      'open-press': 'call bot.answer_callback_query(call.id) in each callback_query_handler.',
      'rate-limit':
        'catch ApiTelegramException, whose result_json["parameters"]["retry_after"] has the wait.',
      markup: 'pass each value through telebot.formatting.escape_html, or escape_markdown for MarkdownV2.',
      'long-text': 'send each part of telebot.util.smart_split(text).',
      'lost-state':
        'states and next-step handlers are in memory, so use states with state_storage=StateRedisStorage().',
      'shared-state': 'keep it with bot.add_data and bot.retrieve_data, which take the user and the chat.',
      concurrency: 'TeleBot has two workers unless you raise num_threads.',
      'pre-checkout':
        'add a pre_checkout_query_handler that calls bot.answer_pre_checkout_query(query.id, ok=True).',
      migration: 'add a message_handler with content_types=["migrate_to_chat_id"].',
      unwrapping:
        'a message_handler gets only text unless you list more content_types, whose message.text is None.',
    },
  },
  {
    name: 'go-telegram/bot',
    language: 'go',
    modules: ['github.com/go-telegram/bot'],
    cures: {
      uncaught:
        'a panic in a handler ends the process, so call recover() in a middleware given to bot.WithMiddlewares.',
      'open-press': 'call b.AnswerCallbackQuery with update.CallbackQuery.ID.',
      'rate-limit': 'errors.As finds a *bot.TooManyRequestsError, whose RetryAfter has the wait.',
      markup: 'pass each value through bot.EscapeMarkdown, or html.EscapeString for HTML.',
      'long-text': 'b.SendMessage does not split, so cut the text by runes, and check each call’s error.',
      'shared-state':
        'handlers run at the same time, so keep it in a map by update.Message.Chat.ID, under a mutex.',
      concurrency: 'each handler has its own goroutine unless you set bot.WithNotAsyncHandlers.',
      'pre-checkout': 'call b.AnswerPreCheckoutQuery when update.PreCheckoutQuery is not nil.',
      migration: 'errors.As finds a *bot.MigrateError, whose MigrateToChatID has the new id.',
      unwrapping: 'the default handler gets every kind of update, so check update.Message for nil first.',
    },
  },
];
