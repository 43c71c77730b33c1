import { proxyLogin, type Redirect } from './settings.ts';

/** Holds what the proxy's variables replaced, as JSON. */
const REPLACED = 'THREADLAB_REPLACED';
const BUNDLE_VARIABLES = [
  'SSL_CERT_FILE',
  'CURL_CA_BUNDLE',
  'REQUESTS_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'DENO_CERT',
];

function variablesFor({ port, proxy }: Redirect, { JAVA_TOOL_OPTIONS = '' }: NodeJS.ProcessEnv) {
  const url = `http://${proxyLogin(proxy)}@127.0.0.1:${proxy.port}`;
  // Outside a namespace, only the proxy keeps such a program from the servers on this machine.
  const direct = proxy.isInNamespace ? 'localhost,127.0.0.1,::1' : `127.0.0.1:${port}`;
  const proxies = Object.entries({ http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: direct });
  const java = [
    ...['http', 'https'].map(
      (scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${proxy.port}`,
    ),
    `-Djavax.net.ssl.trustStore="${proxy.javaStorePath}" -Djavax.net.ssl.trustStorePassword=changeit`,
  ];
  return {
    ...Object.fromEntries([...proxies, ...proxies.map(([name, value]) => [name.toUpperCase(), value])]),
    ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, proxy.bundlePath])),
    JAVA_TOOL_OPTIONS: [JAVA_TOOL_OPTIONS, ...java].join(' ').trim(),
  } as Record<string, string>;
}

/** An environment that leads a program without a preload, such as curl, to the bot's proxy. */
export function withProxy(env: NodeJS.ProcessEnv, redirect: Redirect): NodeJS.ProcessEnv {
  if (env[REPLACED]) return env;
  const variables = variablesFor(redirect, env);
  const replaced = Object.fromEntries(Object.keys(variables).map((name) => [name, env[name]]));
  return { ...env, ...variables, [REPLACED]: JSON.stringify(replaced) };
}

/** A process with a preload needs no proxy, and its libraries would behave differently if they saw one. */
export function leaveProxy(redirect: Redirect): void {
  const { env } = process;
  const replaced = JSON.parse(env[REPLACED] ?? '{}') as NodeJS.ProcessEnv;
  delete env[REPLACED];
  const own = Object.entries(variablesFor(redirect, replaced)).filter(([name, value]) => env[name] === value);
  // All go first, since on Windows http_proxy and HTTP_PROXY are one variable.
  for (const [name] of own) delete env[name];
  for (const [name] of own) if (replaced[name] !== undefined) env[name] = replaced[name];
}
