// Loaded into a gateway under test. It can dial only the ports that it listens on itself, so that even a broken proxy
// reaches nothing, and each other attempt is printed for the test to see.
const net = require('node:net');

const ports = new Set();
const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (...args) {
  this.prependOnceListener('listening', () => ports.add(this.address().port));
  return listen.apply(this, args);
};

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const [{ host, port }] = args.flat();
  if (/^(127\.0\.0\.1|localhost)$/.test(host) && ports.has(Number(port))) return connect.apply(this, args);
  console.error(`DIALLED ${host}:${port}`);
  return this.destroy(new Error('Not one of its own ports'));
};
