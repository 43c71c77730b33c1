import assert from 'node:assert/strict';
import { on, once } from 'node:events';
import { deflateSync } from 'node:zlib';
import { decodeBinaryNode } from '@whiskeysockets/baileys/lib/WABinary/decode.js';
import { encodeBinaryNode } from '@whiskeysockets/baileys/lib/WABinary/encode.js';
import * as fc from 'fast-check';
import { WebSocket } from 'ws';
import { DEVICE_HEADER } from '../../../gateway/platforms/whatsapp/preload/linked-device.ts';
import { NoiseCipher, NoiseHandshake } from '../../../gateway/platforms/whatsapp/crypto/noise.ts';
import { bigEndian, concat, EMPTY, hkdfPair } from '../../../gateway/platforms/whatsapp/crypto/primitives.ts';
import { node } from '../../../gateway/platforms/whatsapp/wire/nodes.ts';
import { proto } from '../../../gateway/platforms/whatsapp/wire/protobufs.ts';
import { makeBaileysWorkspace, LIN_PHONE } from '../baileys.ts';
import { refusal, serve } from '../gateway.ts';
import { byteDamage } from './mutations.ts';

const PROLOGUE = Buffer.from([87, 65, 6, 3]);
const KEY = Buffer.alloc(32, 9).toString('base64');
const LIN = `${LIN_PHONE}@s.whatsapp.net`;
const PRINT_TOKEN = `const loader = Object.keys(require.cache).find((path) => path.endsWith('load.cjs'));
  console.log('own:' + require('fs').readFileSync(loader, 'utf8').match(/"Bearer (\\w+)"/)[1]);`;

const framed = (frame) => concat(bigEndian(frame.length, 3), frame);

/** A device that will send anything at all, in or out of the secured channel. */
class RawDevice {
  static async dial({ url, token }, isPaired) {
    const card = { identityKey: KEY, signedPreKey: KEY, signedPreKeyId: 1, awaitsHistory: false };
    const headers = {
      authorization: `Bearer ${token}`,
      [DEVICE_HEADER]: JSON.stringify({ ...card, phone: isPaired ? '15551000000' : undefined }),
    };
    const device = new RawDevice(new WebSocket(`${url.replace('http', 'ws')}/whatsapp/ws/chat`, { headers }));
    await once(device.socket, 'open');
    return device;
  }

  constructor(socket) {
    this.socket = socket;
    this.frames = on(socket, 'message', { close: ['close'], signal: AbortSignal.timeout(30_000) });
    this.noise = new NoiseHandshake(PROLOGUE);
    const clientHello = { ephemeral: this.noise.ephemeral.publicKey };
    this.hello = concat(PROLOGUE, framed(proto.HandshakeMessage.encode({ clientHello }).finish()));
  }

  async nextFrame() {
    return (await this.frames.next()).value?.[0].subarray(3);
  }

  /** The client's side of Noise XX, with one key for both of its roles. */
  async secure() {
    const { noise, socket } = this;
    const own = noise.ephemeral;
    socket.send(this.hello);
    const { serverHello } = proto.HandshakeMessage.decode(await this.nextFrame());
    noise.absorb(own.publicKey, serverHello.ephemeral);
    noise.mix(own.agree(serverHello.ephemeral));
    noise.mix(own.agree(noise.decrypt(serverHello.static)));
    noise.decrypt(serverHello.payload);
    const encryptedKey = noise.encrypt(own.publicKey);
    noise.mix(own.agree(serverHello.ephemeral));
    const clientFinish = { static: encryptedKey, payload: noise.encrypt(Buffer.of(0)) };
    socket.send(framed(proto.HandshakeMessage.encode({ clientFinish }).finish()));
    [this.outgoing, this.incoming] = hkdfPair(EMPTY, '', noise.chainingKey).map(
      (key) => new NoiseCipher(key),
    );
    return this;
  }

  send(bytes) {
    this.socket.send(framed(this.outgoing.encrypt(bytes)));
  }

  /** False if the socket is closed instead. Silence is a failure. */
  async answersPing() {
    this.send(encodeBinaryNode(node('iq', { id: 'still-there', type: 'get', xmlns: 'w:p' }, [node('ping')])));
    for (let frame; (frame = await this.nextFrame());) {
      if ((await decodeBinaryNode(this.incoming.decrypt(frame))).attrs.id === 'still-there') return true;
    }
    return false;
  }
}

/** Stanzas of the shapes that Baileys sends, with any part missing, empty or out of place. */
function stanzas(group, messageId) {
  const jid = fc.constantFrom(
    LIN,
    LIN,
    `${group}@g.us`,
    '1@g.us',
    '2@lid',
    'status@broadcast',
    'x',
    undefined,
  );
  const word = (words) => fc.constantFrom(...words.split(' '), undefined);
  const attributes = fc.record({
    id: fc.constantFrom(messageId, 'a', `${group}@g.us`, 'pair-success', '', undefined),
    to: jid,
    jid,
    type: word('get set result retry read server-error msg pkmsg skmsg text'),
    stage: word('companion_hello companion_finish'),
  });
  const tag = fc.constantFrom(
    ...`enc participants to list item user query contact devices lid skey id value rmr composing participant group
      link_code_companion_reg link_code_pairing_wrapped_key_bundle`.split(/\s+/),
  );
  const content = (depth) =>
    fc.oneof(
      fc.constant(undefined),
      fc.uint8Array({ maxLength: 80, size: 'max' }).map((bytes) => Buffer.from(bytes)),
      {
        arbitrary: depth ? fc.array(element(tag, depth - 1), { maxLength: 3 }) : fc.constant('text'),
        weight: 4,
      },
    );
  const element = (tags, depth) => fc.tuple(tags, attributes, content(depth)).map((parts) => node(...parts));
  const query = fc
    .tuple(
      fc.constantFrom(
        ...`passive set active,encrypt set rotate,encrypt get key,usync get usync,w:sync:app:state set sync,w:g2 get query,w:g2 get participating,w:g2 set subject,w:g2 set add,w:g2 set remove,w:g2 set promote,md set link_code_companion_reg`.split(
          ',',
        ),
      ),
      jid,
      attributes,
      content(2),
    )
    .map(([name, to, given, children]) => {
      const [xmlns, type, first] = name.split(' ');
      return node('iq', { id: 'q', xmlns, type, to }, [node(first, given, children)]);
    });
  const other = element(
    fc.constantFrom('message', 'message', 'receipt', 'ack', 'chatstate', 'presence', 'iq', 'call'),
    2,
  );
  const message = fc
    .tuple(jid, fc.constantFrom('msg', 'pkmsg', 'skmsg'), content(0))
    .map(([to, type, encrypted]) => node('message', { id: 'm', to }, [node('enc', { type }, encrypted)]));
  return fc.oneof(query, query, message, other, other).map((stanza) => encodeBinaryNode(stanza));
}

/** Whatever a device sends, it is served on or loses its socket, and the gateway reports no fault of its own. */
export async function fuzzFrames({ seed, numRuns }) {
  const gateway = await serve(
    makeBaileysWorkspace({ command: 'node token.cjs' }, { 'token.cjs': PRINT_TOKEN }),
  );
  await refusal(gateway.call('startBot', { name: 'shop' }));
  const access = {
    url: gateway.address.url,
    token: (await gateway.outputLine(/^own:(\w+)/))[1],
  };
  const said = await gateway.say(await gateway.mint('lin', 'shop', 'whatsapp'), 'hi');
  const club = { bot: 'shop', platform: 'whatsapp', title: 'G', users: ['ada', 'lin'], botIsAdmin: true };
  const { thread } = await gateway.page((await gateway.call('createGroup', club)).threadId);
  const sample = (arbitrary, share) =>
    fc.sample(arbitrary, { seed, numRuns: Math.ceil(numRuns * share), unbiased: true });
  const secured = async (isPaired) => (await RawDevice.dial(access, isPaired)).secure();

  for (const [harm, junk] of sample(fc.tuple(byteDamage, fc.uint8Array({ maxLength: 90 })), 0.05)) {
    const { socket, hello } = await RawDevice.dial(access, true);
    for (const bytes of [harm(hello), framed(junk)]) socket.send(bytes);
    socket.close();
    await once(socket, 'close');
  }

  const stanza = stanzas(thread.account, said.platformId);
  const frame = fc.oneof(
    { arbitrary: stanza, weight: 9 },
    fc.tuple(stanza, byteDamage).map(([bytes, harm]) => harm(bytes)),
  );
  const outcomes = new Set();
  for (const [isPaired, share] of [
    [true, 0.8],
    [false, 0.15],
  ]) {
    let device = await secured(isPaired);
    for (const bytes of sample(frame, share)) {
      device.send(bytes);
      const isAlive = await device.answersPing();
      outcomes.add(isAlive);
      if (!isAlive) device = await secured(isPaired);
    }
  }
  assert.equal(outcomes.size, 2);

  const nested = Buffer.concat([Buffer.of(0), Buffer.alloc(500_000, Buffer.of(248, 2, 25, 248, 1))]);
  const inflating = concat(
    [2],
    deflateSync(encodeBinaryNode(node('ib', {}, Buffer.alloc(2 ** 25))).subarray(1)),
  );
  for (const bytes of [nested, inflating]) {
    const device = await secured(true);
    device.send(bytes);
    assert.equal(await device.answersPing(), false);
  }
  for (const text of ['', '7', '{}', '{"qrSecret":7}', '{"code":[]}']) {
    const device = await secured(false);
    device.socket.send(text);
    await device.answersPing();
  }

  assert.ok(await (await secured(true)).answersPing());
  assert.equal(await gateway.kill('SIGTERM'), 0);
  assert.deepEqual([...new Set(gateway.run.stderr.match(/^.*(\n +at .*){1,3}/gm))], []);
}
