import { linkLines } from "../links";
import { jsonRequest, service } from "./format";
import { splitUrl } from "./url";

/** Gotify's Android app makes a sound from 4, and pops up from 8. */
const PRIORITIES = { urgent: 10, problem: 8, good: 5, info: 5, quiet: 2 };

export const gotify = service({
  label: "Gotify",
  description: "A push notification from your Gotify server.",
  url_example: "https://gotify.example.com/message?token=…",
  url_hint: "Your server's address with an application's token, from Gotify's Apps page.",
  failures: {
    token_refused: {
      is: ({ json }) => json.errorCode === 401,
      cause: "Gotify did not accept the token.",
      next_step: "Use an application's token, from Gotify's Apps page. A client's token cannot send.",
    },
  },
  render(url, { title, body, level, link, acknowledge }) {
    const { base, query } = splitUrl(url);
    const endpoint = /\/\/.+\/message$/.test(base) ? base : `${base}/message`;
    const extras = link && { "client::notification": { click: { url: link } } };
    const message = body + linkLines({ acknowledge });
    return jsonRequest(endpoint + query, { title, message, priority: PRIORITIES[level], extras });
  },
});
