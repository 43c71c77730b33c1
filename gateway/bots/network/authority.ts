// A bundle of its own, loaded when the first bot starts.
import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 24 * 3_600_000;

/** Vouches for the simulated hosts. It is installed nowhere, and its key cannot leave this process. */
export interface Authority {
  /** In PEM. */
  certificate: string;
  contextFor(host: string): Promise<SecureContext>;
}

export async function createAuthority(): Promise<Authority> {
  const crypto = webcrypto as Parameters<typeof x509.cryptoProvider.set>[1];
  const [own, leaf] = await Promise.all([makeKeys(false), makeKeys(true)]);
  const shared = {
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - DAY_MS),
    // Some clients refuse a certificate that lasts over 398 days.
    notAfter: new Date(Date.now() + 365 * DAY_MS),
  };
  const root = await x509.X509CertificateGenerator.createSelfSigned(
    {
      ...shared,
      name: 'CN=Threadlab',
      keys: own,
      extensions: [
        new x509.BasicConstraintsExtension(true, 0, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
        await x509.SubjectKeyIdentifierExtension.create(own.publicKey, false, crypto),
      ],
    },
    crypto,
  );
  const key = KeyObject.from(leaf.privateKey).export({ type: 'pkcs8', format: 'pem' });

  return {
    certificate: `${root.toString('pem')}\n`,
    async contextFor(host) {
      const certificate = await x509.X509CertificateGenerator.create(
        {
          ...shared,
          subject: 'CN=Threadlab simulator',
          issuer: root.subject,
          publicKey: leaf.publicKey,
          signingKey: own.privateKey,
          extensions: [
            new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: host }]),
            new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
            new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
            // Python 3.13 insists on it.
            await x509.AuthorityKeyIdentifierExtension.create(own.publicKey, false, crypto),
          ],
        },
        crypto,
      );
      return createSecureContext({ key, cert: certificate.toString('pem') });
    },
  };
}

const makeKeys = (isExtractable: boolean) =>
  webcrypto.subtle.generateKey(ALGORITHM, isExtractable, ['sign', 'verify']);
