import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { freePort } from "./processes";

// It reports each mail before it acknowledges it, so a kill loses nothing of the report.
const PROGRAM = `
  const { SMTPServer } = require("smtp-server");
  const { simpleParser } = require("mailparser");
  // A sender that is killed leaves a mail unfinished, which fails the parser.
  const onData = (stream, _session, done) => simpleParser(stream).then(({ subject }) => {
    process.stdout.write(JSON.stringify({ subject, at: Date.now() }) + "\\n", () => done());
  }, done);
  new SMTPServer({ authOptional: true, hideSTARTTLS: true, disableReverseLookup: true, onData })
    .on("error", () => {})
    .listen(process.argv[1], "127.0.0.1", () => console.log("ready"));`;

/** A mail server on loopback in a process of its own, to be killed. */
export async function listenMailProcess(onMail) {
  const port = await freePort();
  let child = null;
  let closed = null;
  const server = {
    url: `smtp://127.0.0.1:${port}`,
    async start() {
      child = spawn(process.execPath, ["--input-type=commonjs", "-e", PROGRAM, String(port)], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      closed = once(child, "close");
      await new Promise((resolve, reject) => {
        closed.then(() => reject(new Error("The mail server did not start.")), reject);
        createInterface(child.stdout).on("line", (line) =>
          line === "ready" ? resolve(undefined) : onMail(JSON.parse(line)),
        );
      });
    },
    kill: () => child.kill("SIGKILL") && closed,
  };
  await server.start();
  return server;
}
