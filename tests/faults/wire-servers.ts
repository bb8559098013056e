import { listenBroker } from "../support/broker";
import { listenMailProcess } from "../support/mail-process";

/** A mail server and a broker that can be killed, and a target's fields for each. An event's title must be its id. */
export async function startWireServers(onArrival) {
  const mail = await listenMailProcess(({ subject, at }) => onArrival("mail", { id: subject, at }));
  const mqtt = await listenBroker({ onPublish: ({ topic, at }) => onArrival("mqtt", { id: topic, at }) });
  const email = { from: "nas@example.com", to: ["me@example.com"] };
  return {
    servers: { mail, mqtt },
    targets: {
      mail: { url: mail.url, format: "email", email, collapse_seconds: 0, timeout_seconds: 15 },
      mqtt: { url: `${mqtt.url}/{{ event_id }}`, timeout_seconds: 15 },
    },
    close: () => Promise.all([mail.kill(), mqtt.close()]),
  };
}
