import Module from 'node:module';

type Loadable = { exports: unknown; load(file: string): void };

/** In a bot's process, hands over the exports of each such CommonJS file once it has run, be it by `import`. */
export function onLoad<Exports>(path: RegExp, listener: (exports: Exports) => void): void {
  const prototype = Module.prototype as unknown as Loadable;
  const { load } = prototype;
  prototype.load = function (file) {
    load.call(this, file);
    if (path.test(file)) listener(this.exports as Exports);
  };
}
