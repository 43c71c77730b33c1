// Loaded into Windows' Node under Wine, for what Wine does differently from Windows.
const { writeFileSync } = require('node:fs');
const { Socket } = require('node:net');
const { Readable, Writable } = require('node:stream');

// Wine refuses this socket option.
Socket.prototype.setKeepAlive = function () {
  return this;
};

// Wine sets TEMP itself, whatever it is given.
process.env.TEMP = process.env.TEST_TEMP;

try {
  void process.stdout;
} catch {
  // The test's own pipes are Linux's, which Node can write to only as files.
  const fileAt = (descriptor) =>
    new Writable({ write: (chunk, _, done) => done(writeFileSync(descriptor, chunk)) });
  Object.defineProperties(process, {
    stdin: { value: Readable.from([]) },
    stdout: { value: fileAt(1) },
    stderr: { value: fileAt(2) },
  });
}
