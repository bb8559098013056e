// A busy process is a tenth quicker when it takes all its requests through one stage before it begins the next: the
// code of a whole request does not fit the processor's cache, and that of a stage does.

const NOW = Promise.resolve();

/** Lets the others that are being worked on catch up. No I/O and no timer comes in between. */
export const abreast = (): Promise<void> => NOW;

let pending: Promise<void> | undefined;

/** Resolves, for all who wait at once, when the event loop has seen to its sockets. */
export function afterIo(): Promise<void> {
  pending ??= new Promise((resolve) =>
    setImmediate(() => {
      pending = undefined;
      resolve();
    }),
  );
  return pending;
}
