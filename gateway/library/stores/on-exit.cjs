// In the library's bundle, this takes the place of when-exit and signal-exit. They listen for signals and raise
// them again, which would kill a bot in the middle of its graceful stop. What they clean up does no harm if left.
module.exports = (cleanUp) => void process.once('exit', cleanUp);
