import { linkLines, withoutMarkdown } from "../links";
import { jsonRequest, service } from "./format";
import { encoded, parametersOf, serverUrl, splitUrl, withParameters } from "./url";

const TYPES = { urgent: "failure", problem: "warning", good: "success", info: "info", quiet: "info" };

export const apprise = service({
  label: "Apprise",
  description: "Through your Apprise API server, to Signal, Teams, SMS and many more.",
  url_example: "http://apprise.local:8000/notify/my-key",
  url_hint: "The server's address, then `/notify/` and the configuration's key.",
  questions: {
    ask: {
      server: { label: "Apprise server", example: "http://apprise.local:8000" },
      key: { label: "Config key", example: "apprise", hint: "The name under which the server keeps your services." },
      tag: { label: "Tags", optional: true, hint: "Without one, only untagged services get it. `all` means all." },
    },
    write: ({ server, key, tag }) => ({
      url: withParameters(`${serverUrl(server, "http")}/notify/${encoded(key)}`, { tag }),
    }),
    read({ url }) {
      const [, server, key = ""] = /^(.+)\/notify\/([\w-]+)$/.exec(splitUrl(url).base) ?? [];
      const { tag = "", ...others } = parametersOf(url);
      return server && !url.includes("{") && !Object.keys(others)[0] ? { server, key, tag } : undefined;
    },
  },
  failures: {
    nothing_sent: {
      is: ({ status }) => status === 204,
      cause: "Apprise sent nothing: it has no services under this key.",
      next_step: "Check the key, and save a configuration under it in Apprise.",
    },
    some_failed: {
      is: ({ status }) => status === 424,
      cause: "Apprise could not reach some of its services, or none has the target's tags.",
      next_step: "Look in Apprise's log, and check the tags. A replay goes to all of the services again.",
      // One broken service must not hold up the others, nor have them get the message at every probe.
      sparesBreaker: true,
    },
  },
  urlProblem(url) {
    if (/\/\/.+\/notify\/[\w-]{1,128}$/.test(splitUrl(url).base)) return undefined;
    return "Give the server and a key of letters, digits, - and _, as in http://apprise.local:8000/notify/my-key.";
  },
  render(url, message) {
    const { title, body, level } = message;
    return jsonRequest(url, {
      title: asText(title),
      body: asText(body) + linkLines(message),
      type: TYPES[level],
      format: "text",
      // Older servers read it only here.
      tag: parametersOf(url).tag,
    });
  },
});

/** Apprise hands text on as it is to chats that read Markdown and mentions in it. */
const asText = (text: string): string => withoutMarkdown(text).replaceAll("<", "<\u200b");
