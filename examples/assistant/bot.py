"""A Telegram assistant on OpenAI. It remembers each chat, and looks up exchange rates with a tool."""

import json
import os

import httpx
from openai import APIError, AsyncOpenAI
from telegram.ext import Application, CommandHandler, MessageHandler, filters

INSTRUCTIONS = {"role": "system", "content": "You are a travel assistant. Answer in a sentence or two."}
RATE_TOOL = {
    "type": "function",
    "function": {
        "name": "exchange_rate",
        "description": "What one euro is worth in a currency.",
        "parameters": {
            "type": "object",
            "properties": {"currency": {"type": "string", "description": "Such as USD"}},
            "required": ["currency"],
        },
    },
}
MAX_HISTORY = 40
MAX_ROUNDS = 4
APOLOGY = "Sorry, I cannot think just now. Please ask again in a moment."

model = AsyncOpenAI(timeout=30, max_retries=1)


async def exchange_rate(currency):
    try:
        async with httpx.AsyncClient() as client:
            response = await client.get("https://api.frankfurter.dev/v1/latest", params={"symbols": currency})
        return json.dumps(response.raise_for_status().json()["rates"])
    except httpx.HTTPError:
        return "The rates are not available."


async def think(history):
    messages = [INSTRUCTIONS, *history]
    for _ in range(MAX_ROUNDS):
        completion = await model.chat.completions.create(
            model="gpt-4o-mini", messages=messages, tools=[RATE_TOOL]
        )
        message = completion.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = await exchange_rate(json.loads(call.function.arguments)["currency"])
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return None


async def answer(update, context):
    history = [*context.chat_data.get("history", []), {"role": "user", "content": update.message.text}]
    try:
        text = await think(history)
    except APIError:
        text = None
    if text:
        context.chat_data["history"] = [*history, {"role": "assistant", "content": text}][-MAX_HISTORY:]
    await update.message.reply_text(text or APOLOGY)


async def start(update, context):
    context.chat_data.clear()
    await update.message.reply_text("Hello! Where are you going?")


app = Application.builder().token(os.environ["BOT_TOKEN"]).build()
app.add_handler(CommandHandler(["start", "reset"], start, filters.UpdateType.MESSAGE))
app.add_handler(MessageHandler(filters.TEXT & filters.UpdateType.MESSAGE, answer))
app.run_polling()
