/** Chains work by key: one at a time for a key, side by side across keys. */
export class Lanes {
  private readonly tails = new Map<string, Promise<void>>();

  add(key: string, work: () => Promise<void>): Promise<void> {
    const tail = (this.tails.get(key) ?? Promise.resolve()).then(work).finally(() => {
      if (this.tails.get(key) === tail) this.tails.delete(key);
    });
    this.tails.set(key, tail);
    return tail;
  }

  /** The same for work that gives a result. Its failure is its caller's, and the lane goes on. */
  run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => void this.add(key, () => work().then(resolve, reject)));
  }

  async idle(): Promise<void> {
    await Promise.all(this.tails.values());
  }
}
