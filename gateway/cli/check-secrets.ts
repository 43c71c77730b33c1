import type { Platform } from '../core/model.ts';
import { maskForLog } from '../core/secrets.ts';

const MASKED_TOKENS: Partial<Record<Platform, RegExp>> = {
  telegram: /\d+:\*{30,}/g,
  'whatsapp-cloud': /EAA\*{60,}/g,
};
const SECRET_NAME = /KEY|SECRET|PASSW/i;
const URL_WITH_PASSWORD = /:\/\/[^/@\s]*:[^/@\s]+@/;

interface Settings {
  command: string;
  env?: Record<string, string>;
  webhook?: { verifyToken?: string; appSecret?: string };
}

/** A bot's settings as a saved scenario may hold them. What is left out comes from the environment of its run. */
export function withoutSecrets<Given extends Settings>(settings: Given, platform: Platform): Given {
  const { command, env, webhook } = settings;
  const withoutTokens = (text: string) => {
    // Quoting for the shell has escaped a token's colon.
    const masked = maskForLog(text.replace(/(?<=\d{5})\\:/g, ':'));
    const token = MASKED_TOKENS[platform];
    return token ? masked.replace(token, () => `\${${platform}.token}`) : masked;
  };
  // The webhook's two are made up for the simulator, and the bot must have the same.
  const isSecret = ([name, value]: [string, string]) =>
    (SECRET_NAME.test(name) || URL_WITH_PASSWORD.test(value)) &&
    !value.includes('${') &&
    ![webhook?.verifyToken, webhook?.appSecret].includes(value);
  const variables = Object.entries(env ?? {})
    .map(([name, value]): [string, string] => [name, withoutTokens(value)])
    .filter((variable) => !isSecret(variable));
  return { ...settings, command: withoutTokens(command), env: env && Object.fromEntries(variables) };
}
