import assert from 'node:assert/strict';
import { BOT_LIBRARIES } from '../../../../gateway/platforms/bot-libraries.ts';
import { PLATFORMS } from '../../../../gateway/platforms/registry.ts';
import { LibraryCures } from '../../../../gateway/runners/check/library-cures.ts';
import { makeFolder } from '../../../support/workspace.ts';

const GRAMMY = "import { Bot } from 'grammy';";
const TELEGRAF = "const { Telegraf } = require('telegraf');";

function cureFor(
  files,
  { command = 'npm start', platform = 'telegram', topic = 'uncaught', output = [] } = {},
) {
  return new LibraryCures({ command }, platform, makeFolder(files)).add({ cure: 'Fix it.', topic }, output);
}

describe('a cure for the bot’s own library', () => {
  for (const [name, files, platform] of [
    ['grammY', { 'src/bot.ts': GRAMMY }],
    ['Telegraf', { 'bot.js': TELEGRAF }],
    ['aiogram', { 'bot.py': 'from aiogram.types import Message' }],
    ['python-telegram-bot', { 'bot.py': 'from telegram.ext import Application' }],
    ['pyTelegramBotAPI', { 'bot.py': 'import telebot\nimport telegram_helpers' }],
    ['go-telegram/bot', { 'main.go': 'import "github.com/go-telegram/bot"' }],
    ['Telegraf', { 'package.json': { dependencies: { telegraf: '4', 'grammy-like': '1' } } }],
    ['Baileys', { 'bot.js': "import make from '@whiskeysockets/baileys';" }, 'whatsapp'],
    ['pywa', { 'bot.py': 'import flask\nfrom pywa import WhatsApp' }, 'whatsapp-cloud'],
    ['Flask', { 'bot.py': 'from flask import Flask' }, 'whatsapp-cloud'],
    ['Express', { 'bot.js': "import express from 'express';" }, 'whatsapp-cloud'],
  ])
    it(`knows ${name} by ${Object.keys(files)}`, () =>
      assert.ok(cureFor(files, { platform }).startsWith(`Fix it. In ${name}, `)));

  it('tells two bots in one folder apart by the command or the stack, and otherwise names neither', () => {
    const files = { 'a.js': GRAMMY, 'b.js': TELEGRAF, 'plain.js': 'fetch(url);' };
    assert.match(cureFor(files, { command: 'node ./b.js' }), /In Telegraf/);
    assert.match(
      cureFor(files, { output: ['  at run (/app/node_modules/grammy/out/bot.js:1:1)'] }),
      /In grammY/,
    );
    assert.equal(cureFor(files), 'Fix it.');
    assert.equal(cureFor(files, { command: 'node plain.js' }), 'Fix it.');
  });

  it('keeps to the version that the code is written for', () => {
    const cure = (code) =>
      cureFor({ 'bot.js': `${code} require('node-telegram-bot-api')` }, { topic: 'open-press' });
    assert.match(cure('new TelegramBot(token);'), /bot\.answerCallbackQuery\(query\.id\)/);
    assert.match(cure('new Bot(token);'), /ctx\.answerCallbackQuery\(\)/);
    assert.equal(cureFor({ 'bot.py': 'from telegram.ext import Updater\nUpdater(token)' }), 'Fix it.');
  });

  it('names no library in the cures that are for every bot', () => {
    const names = Object.values(BOT_LIBRARIES).flatMap((libraries) => libraries.map(({ name }) => name));
    for (const { advice } of Object.values(PLATFORMS))
      for (const { cure = '' } of Object.values(advice))
        assert.ok(!names.some((name) => cure.includes(name)), cure);
  });
});
