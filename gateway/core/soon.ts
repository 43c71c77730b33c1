/** A value, or a promise of it if there is something to wait for. */
export type Soon<Value> = Value | Promise<Value>;

/** Like `then`, but at once if it can be: most calls wait for nothing, and should not pay for promises. */
export function andThen<Value, Next>(soon: Soon<Value>, step: (value: Value) => Soon<Next>): Soon<Next> {
  return soon instanceof Promise ? soon.then(step) : step(soon);
}

/** The same for work that may throw or reject. */
export function attempt<Value, Next>(
  work: () => Soon<Value>,
  onValue: (value: Value) => Soon<Next>,
  onError: (error: unknown) => Soon<Next>,
): Soon<Next> {
  let soon: Soon<Value>;
  try {
    soon = work();
  } catch (error) {
    return onError(error);
  }
  return soon instanceof Promise ? soon.then(onValue, onError) : onValue(soon);
}
