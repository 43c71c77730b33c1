import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const OWNERS_CERTIFICATES = ['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

export interface TrustFiles {
  /** The gateway's authority alone. */
  caPath: string;
  /** With the usual authorities and the owner's, so that an allowed host is still trusted. */
  bundlePath: string;
  javaStorePath: string;
}

export function writeTrustFiles(folder: string, authority: string, env: NodeJS.ProcessEnv): TrustFiles {
  const owners = [...new Set(OWNERS_CERTIFICATES.flatMap((name) => env[name] ?? []))]
    .filter((path) => existsSync(path))
    .flatMap((path) => readFileSync(path, 'utf8').match(PEM) ?? []);
  const all = [...new Set([authority.trim(), ...rootCertificates, ...owners])];
  const files = {
    caPath: join(folder, 'authority.pem'),
    bundlePath: join(folder, 'authorities.pem'),
    javaStorePath: join(folder, 'authorities.jks'),
  };
  writeFileSync(files.caPath, authority);
  writeFileSync(files.bundlePath, `${all.join('\n')}\n`);
  writeFileSync(files.javaStorePath, javaStoreOf(all));
  return files;
}

function numberOf(bytes: number, value: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

const sized = (bytes: number, content: Buffer) => [numberOf(bytes, content.length), content];

/** Java reads no PEM. This is its JKS format, version 2, with trusted entries and the customary password. */
function javaStoreOf(certificates: string[]): Buffer {
  const entries = certificates.flatMap((pem, index) => [
    numberOf(4, 2),
    ...sized(2, Buffer.from(String(index))),
    Buffer.alloc(8),
    ...sized(2, Buffer.from('X.509')),
    ...sized(4, Buffer.from(pem.replace(/-----[^-]+-----/g, ''), 'base64')),
  ]);
  const body = Buffer.concat([
    numberOf(4, 0xfe_ed_fe_ed),
    numberOf(4, 2),
    numberOf(4, certificates.length),
    ...entries,
  ]);
  const digest = createHash('sha1')
    .update(Buffer.from('changeit', 'utf16le').swap16())
    .update('Mighty Aphrodite');
  return Buffer.concat([body, digest.update(body).digest()]);
}
