import { onTestFinished } from "vitest";
import { listenReceiver } from "./receiver";

/** A receiver that ends with the test. */
export async function startReceiver(respond?, port?) {
  const receiver = await listenReceiver(respond, port);
  onTestFinished(() => receiver.close());
  return receiver;
}
