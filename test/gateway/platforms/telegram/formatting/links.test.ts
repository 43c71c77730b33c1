import assert from 'node:assert/strict';
import { checkLink } from '../../../../../gateway/platforms/telegram/formatting/links.ts';

describe('Telegram formatting: links', () => {
  for (const [link, url] of [
    ['Example.COM', 'http://example.com/'],
    ['HTTPS://Me:pw@a.b:0443?Q', 'https://Me:pw@a.b:443/?Q'],
    ['a.b/c d/ü \n', 'http://a.b/c%20d/ü'],
    ['http://[2001:DB8::1]:80', 'http://[2001:db8::1]:80/'],
    ['TG:Resolve?domain=A', 'tg://resolve?domain=A'],
    ['tonsite://a.ton', 'tonsite://a.ton/'],
    ['mailto:me@a.b', 'http://mailto:me@a.b/'],
  ]) {
    it(`stores ${JSON.stringify(link)}`, () => assert.deepEqual(checkLink(link), { url }));
  }

  for (const [link, reason] of [
    ['http://localhost:3000', 'Wrong HTTP URL'],
    ['', 'URL host is empty'],
    ['.', 'Host is invalid'],
    ['ftp://a.b', 'Unsupported URL protocol'],
    ['tel:+123', 'Wrong port number specified in the URL'],
    ['a.b:65536', 'Wrong port number specified in the URL'],
    ['[a.b]', 'Wrong IPv6 address specified in the URL'],
    [' a.b', 'Disallowed character in URL host'],
    ['%x@a.b', 'Wrong percent-encoded symbol in URL userinfo'],
    ['tg://a:1', 'Wrong tg URL'],
    ['ton:http://a', 'Wrong ton URL'],
    ['tg://a.b', 'Unallowed characters in URL host'],
  ]) {
    it(`refuses ${JSON.stringify(link)}`, () =>
      assert.deepEqual(checkLink(link), { error: `URL '${link}' is invalid: ${reason}` }));
  }
});
