// In the library's bundle, this takes the place of signal-exit, which listens for signals and raises them again.
// That would kill a bot in the middle of its graceful stop. What it cleans up does no harm if left.
module.exports = (cleanUp) => void process.once('exit', cleanUp);
