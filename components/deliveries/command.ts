import { shellQuote } from "@/lib/base/encoding";
import { senderOf } from "@/lib/config/email";
import type { DeliveryRequest } from "@/lib/history/deliveries/schemas";

/** A command for a POSIX shell that sends the same. What the reader's role may not see is a placeholder. */
export function commandFor(request: DeliveryRequest): { label: string; text: string } {
  if (request.origin.startsWith("mqtt")) return { label: "Copy as mosquitto_pub", text: publishCommand(request) };
  return {
    label: "Copy as curl",
    text: request.origin.startsWith("smtp") ? mailCommand(request) : curlCommand(request),
  };
}

const inLines = (parts: (string | false)[]): string => parts.filter(Boolean).join(" \\\n  ");

function curlCommand({ method, origin, url, headers, body }: DeliveryRequest): string {
  return inLines([
    `curl --globoff ${method === "POST" ? "" : `-X ${method} `}${shellQuote(url ?? `${origin}/<path>`)}`,
    ...Object.entries(headers).map(([name, value]) => `-H ${shellQuote(`${name}: ${value ?? "<value>"}`)}`),
    `--data-raw ${shellQuote(body ?? "<body>")}`,
  ]);
}

/** It sends the mail's plain text, without its HTML. */
function mailCommand({ origin, headers, body }: DeliveryRequest): string {
  const value = (name: string): string => headers[name] ?? `<${name.toLowerCase()}>`;
  const head = ["From", "To", "Subject"].map((name) => `${name}: ${value(name)}`);
  const lines = [...head, "Content-Type: text/plain; charset=utf-8", "", body ?? "<body>"];
  return inLines([
    `printf '%s\\n' ${lines.map(shellQuote).join(" ")} |`,
    `curl ${shellQuote(origin)} --crlf --upload-file -`,
    "Login" in headers ? "--ssl-reqd --user '<username>:<password>'" : "--ssl",
    `--mail-from ${shellQuote(senderOf(value("From")).address || "<from>")}`,
    ...value("To")
      .split(", ")
      .map((address) => `--mail-rcpt ${shellQuote(address)}`),
  ]);
}

/** curl speaks MQTT without acknowledgements, and cannot retain. */
function publishCommand({ origin, headers, body }: DeliveryRequest): string {
  const [, secure, host = "", port = secure ? "8883" : "1883"] =
    /^mqtt(s?):\/\/\[?((?<=\[).*(?=\])|[^:]*)\]?(?::(\d+))?$/.exec(origin) ?? [];
  return inLines([
    `mosquitto_pub -h ${shellQuote(host)} -p ${port} -q 1${headers.Retain === "yes" ? " -r" : ""}`,
    Boolean(secure) && "--tls-use-os-certs",
    "Login" in headers && "-u '<username>' -P '<password>'",
    `-t ${shellQuote(headers.Topic ?? "<topic>")}`,
    `-m ${shellQuote(body ?? "<body>")}`,
  ]);
}
