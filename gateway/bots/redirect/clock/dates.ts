import { performance } from 'node:perf_hooks';

/** Milliseconds on a clock that never moves. */
export const realNow = performance.now.bind(performance);

/** How far the process's clock is ahead of real time, in whole milliseconds. */
export const lead = { ms: 0 };

/** What timers are due by. */
export const now = () => realNow() + lead.ms;

/** Adds the lead to every way of reading the time. */
export function shiftDates(): void {
  const realDateNow = Date.now;
  const dateNow = () => realDateNow() + lead.ms;
  Date.now = dateNow;
  // A proxy shares its prototype with the dates that Node makes itself, so `instanceof` holds for those.
  globalThis.Date = new Proxy(Date, {
    construct: (original, args, subclass) =>
      Reflect.construct(original, args.length > 0 ? args : [dateNow()], subclass),
    apply: (original) => new original(dateNow()).toString(),
  });
  Object.assign(Date.prototype, { constructor: Date });

  const formats = Intl.DateTimeFormat.prototype;
  const { formatToParts } = formats;
  const boundFormat = Object.getOwnPropertyDescriptor(formats, 'format')!.get!;
  formats.formatToParts = function (date = dateNow()) {
    return formatToParts.call(this, date);
  };
  Object.defineProperty(formats, 'format', {
    get() {
      const format = boundFormat.call(this);
      return (date = dateNow()) => format(date);
    },
  });

  performance.now = now;
  const { uptime, hrtime } = process;
  const bigint = () => hrtime.bigint() + BigInt(lead.ms) * 1_000_000n;
  process.uptime = () => uptime() + lead.ms / 1000;
  process.hrtime = Object.assign(
    ([seconds, nanoseconds] = [0, 0]): [number, number] => {
      const elapsed = bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
      return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
    },
    { bigint },
  );
}
