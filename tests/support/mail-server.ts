import { once } from "node:events";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";

export const reply = (responseCode) => Object.assign(new Error("words of the server"), { responseCode });

/**
 * A mail server on loopback. It offers STARTTLS if it gets `key` and `cert`, takes the password "open sesame", and
 * answers a sender or recipient such as `550@x` with that code.
 */
export async function listenMailServer(options = {}) {
  const [mails, logins] = [[], []];
  const byName = ({ address }, _session, done) =>
    done(/^\d{3}@/.test(address) ? reply(Number.parseInt(address, 10)) : null);
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    disabledCommands: "cert" in options ? [] : ["STARTTLS"],
    closeTimeout: 1,
    onAuth({ username, password }, { secure }, done) {
      logins.push({ username, secure });
      done(password === "open sesame" ? null : reply(535), { user: username });
    },
    onMailFrom: byName,
    onRcptTo: byName,
    onData(stream, { envelope, secure }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      simpleParser(stream).then((mail) => {
        mails.push(Object.assign(mail, { recipients, secure }));
        done();
      }, done);
    },
    ...options,
  }).on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.server.address();
  return {
    port,
    url: `smtp://127.0.0.1:${port}`,
    mails,
    logins,
    close: () => new Promise((done) => server.close(done)),
  };
}
