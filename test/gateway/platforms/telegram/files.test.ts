import assert from 'node:assert/strict';
import { join } from 'node:path';
import { InputFile } from 'grammy';
import { decodeFileId, encodeFileId } from '../../../../gateway/platforms/telegram/wire/media.ts';
import { refusal } from '../../../support/gateway.ts';
import { refusalOf, useChat } from '../../../support/telegram-chat.ts';
import { makePng, readAll } from '../../../support/workspace.ts';

const PNG = makePng(200, 100);
const upload = (content, name = 'a.bin') => new InputFile(Buffer.from(content), name);

describe('Telegram files', () => {
  const chat = useChat();
  async function download(fileId) {
    const { file_path } = await chat.api.getFile(fileId);
    return Buffer.from(
      await (await fetch(`${chat.access.apiRoot}/file/bot${chat.access.token}/${file_path}`)).arrayBuffer(),
    );
  }

  it('go up, are reused by id and come down, and stay out of the journal', async () => {
    const sent = await chat.api.sendDocument(chat.id, upload('the contents', 'résumé 1.pdf'), {
      caption: '*CV*',
      parse_mode: 'MarkdownV2',
    });
    const again = await chat.api.sendDocument(chat.id, sent.document.file_id);
    assert.deepEqual(
      [sent.caption, sent.caption_entities, again.caption],
      ['CV', [{ type: 'bold', offset: 0, length: 2 }], undefined],
    );
    assert.deepEqual(
      { ...again.document, file_id: '' },
      { ...sent.document, file_name: 'résumé 1.pdf', mime_type: 'application/pdf', file_id: '' },
    );
    assert.equal(String(await download(again.document.file_id)), 'the contents');
    assert.equal((await chat.stored(again.message_id)).text, '[document: résumé 1.pdf]');
    assert.doesNotMatch(readAll(join(chat.gateway.folder, '.threadlab'))['journal.jsonl'], /the contents/);
  });

  it('outlive an edit, whose message opens no other bot’s file to a forged id', async () => {
    const other = await chat.gateway.mint('lin', 'other');
    const theirs = await chat.gateway.call('sendFile', { id: other, name: 'a.txt', base64: btoa('private') });
    const { message_id: id, document } = await chat.api.sendDocument(chat.id, upload('first'));
    await chat.api.editMessageMedia(chat.id, id, { type: 'document', media: upload('second') });
    await chat.api.editMessageCaption(chat.id, id, { caption: 'again' });
    assert.equal(String(await download(document.file_id)), 'first');

    const forged = encodeFileId({ ...decodeFileId(document.file_id), digest: theirs.media.file.id });
    assert.equal(await refusalOf(chat.api.getFile(forged)), 'invalid file_id');
    assert.match(await refusalOf(chat.api.sendDocument(chat.id, forged)), /wrong file identifier/);
    const { status } = await fetch(`${chat.access.apiRoot}/file/bot${chat.access.token}/documents/${forged}`);
    assert.equal(status, 404);
  });

  it('are stood in for if their id is one of Telegram’s own', async () => {
    const body = Array(40).fill(7);
    const idOf = (type, version) =>
      Buffer.from([type, 0, 2, 2, 2, 0, 3, ...body, 54, version]).toString('base64url');
    const { message_id: id, photo } = await chat.api.sendPhoto(chat.id, idOf(2, 4), { caption: 'Welcome' });
    assert.match((await chat.stored(id)).caveat, /on Telegram’s servers/);
    assert.ok((await chat.api.sendPhoto(chat.id, photo[0].file_id)).photo);
    const next = await chat.api.editMessageMedia(chat.id, id, {
      type: 'photo',
      media: idOf(2, 2),
      caption: 'Welcome',
    });
    assert.notEqual(next.photo[0].file_unique_id, photo[0].file_unique_id);
    assert.ok((await chat.api.sendSticker(chat.id, idOf(8, 4))).sticker);
    assert.match(await refusalOf(chat.api.sendPhoto(chat.id, idOf(4, 4))), /type Video as Photo/);
    assert.match(await refusalOf(chat.api.sendPhoto(chat.id, idOf(2, 9))), /Wrong last symbol/);
  });

  it('come from the user as a photo in several sizes, or as a document', async () => {
    await chat.act('sendFile', { name: 'a.png', base64: PNG.toString('base64'), text: 'see /help' });
    await chat.act('sendFile', { name: 'notes.txt', base64: btoa('notes') });
    const [{ message: photo }, { message: notes }] = await chat.updates();
    assert.deepEqual(
      photo.photo.map(({ width, height }) => `${width}x${height}`),
      ['90x45', '200x100'],
    );
    assert.deepEqual(
      [photo.text, photo.caption, photo.caption_entities[0].type],
      [undefined, 'see /help', 'bot_command'],
    );
    assert.deepEqual(await download(photo.photo.at(-1).file_id), PNG);
    assert.deepEqual([notes.document.mime_type, notes.caption], ['text/plain', undefined]);
    assert.match(
      (await refusal(chat.act('sendFile', { name: 'a.png', base64: btoa('no'), kind: 'photo' }))).message,
      /not an image/,
    );
  });

  it('come in each kind, with what the bot said of them', async () => {
    for (const [method, kind, given] of [
      ['sendVideo', 'video', { duration: 3, width: 4, height: 5 }],
      ['sendAnimation', 'animation', { duration: 3 }],
      ['sendAudio', 'audio', { title: 'Song', performer: 'Band' }],
      ['sendVoice', 'voice', { duration: 2 }],
      ['sendVideoNote', 'video_note', { length: 240 }],
      ['sendSticker', 'sticker', { emoji: '🙂' }],
    ]) {
      const { [kind]: file } = await chat.api[method](chat.id, upload(kind), given);
      assert.deepEqual(file, { ...file, ...given, file_size: kind.length });
    }
  });

  it('go in albums, whole or not at all', async () => {
    const photo = () => ({ type: 'photo', media: upload(PNG) });
    const album = await chat.api.sendMediaGroup(chat.id, [
      { ...photo(), caption: 'one' },
      { type: 'video', media: 'https://example.com/a.mp4' },
    ]);
    assert.deepEqual(
      [album[0].caption, album[1].media_group_id, 'video' in album[1]],
      ['one', album[0].media_group_id, true],
    );
    assert.equal((await chat.stored(album[1].message_id)).media.url, 'https://example.com/a.mp4');
    for (const [items, reason] of [
      [[photo(), { type: 'document', media: upload('x') }], "document can't be mixed with other media types"],
      [[photo(), { type: 'photo', media: 'attach://missing' }], "can't parse InputMedia: media not found"],
      [Array.from({ length: 11 }, photo), 'too many messages to send as an album'],
    ]) {
      assert.equal(await refusalOf(chat.api.sendMediaGroup(chat.id, items)), reason);
    }
    assert.equal((await chat.gateway.texts(chat.threadId)).length, 3);
  });

  it('are refused as Telegram refuses them', async () => {
    const { photo } = await chat.api.sendPhoto(chat.id, upload(PNG));
    const big = await chat.api.sendDocument(chat.id, upload(Buffer.alloc(20 * 2 ** 20 + 1)));
    for (const [call, reason] of [
      [() => chat.api.sendPhoto(chat.id, upload('not an image')), 'IMAGE_PROCESS_FAILED'],
      [() => chat.api.sendPhoto(chat.id, upload(makePng(2100, 100))), 'PHOTO_INVALID_DIMENSIONS'],
      [
        () => chat.api.sendPhoto(chat.id, photo[0].file_id, { caption: 'x'.repeat(1025) }),
        'message caption is too long',
      ],
      [
        () => chat.api.sendPhoto(chat.id, 'nonsense!'),
        'wrong remote file identifier specified: Wrong string length',
      ],
      [() => chat.api.sendDocument(chat.id, photo[0].file_id), "can't use file of type Photo as Document"],
      [() => chat.api.sendDocument(chat.id, upload('')), 'file must be non-empty'],
      [
        () => chat.api.sendDocument(chat.id, upload(Buffer.alloc(50 * 2 ** 20 + 1))),
        'Request Entity Too Large',
      ],
      [() => chat.api.getFile(big.document.file_id), 'file is too big'],
    ]) {
      assert.equal(await refusalOf(call()), reason);
    }
    const other = await chat.gateway.telegram('other');
    assert.equal(
      (await other('getFile', { file_id: photo[0].file_id })).description,
      'Bad Request: invalid file_id',
    );
  });
});
