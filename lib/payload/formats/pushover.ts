import { cut } from "../cut";
import { linkLines } from "../links";
import { jsonRequest, secondsIn, service } from "./format";
import { parametersOf, splitUrl, withParameters } from "./url";

const MOST_CHARACTERS = 1024;
const MOST_IN_TITLE = 250;
const MOST_IN_LINK = 512;
const ENDPOINT = "https://api.pushover.net/1/messages.json";

/** 1 passes the phone's quiet hours. 2 rings until someone answers, and is only ever chosen in the URL. */
const PRIORITIES = { urgent: 1, problem: 0, good: 0, info: 0, quiet: -1 };

/** Pushover refuses the priority 2 without these: ring each minute, for an hour. */
const EMERGENCY = { retry: 60, expire: 3600 };

/** Pushover bans an address that repeats what it has refused. */
const FINAL = { retry: false, sparesBreaker: true } as const;

export const pushover = service({
  label: "Pushover",
  description: "A push notification on your phone.",
  url_example: `${ENDPOINT}?token=…&user=…`,
  url_hint:
    "With your application's `token` and your `user` key. `device` and `sound` work too, and `priority` for bad news.",
  questions: {
    ask: {
      user: {
        label: "User key",
        secret: true,
        hint: "At the top of your page on pushover.net. A group's key works too.",
      },
      token: { label: "API token", secret: true, hint: "Create an application on the same page, and copy its token." },
      device: { label: "Devices", optional: true, hint: "Names, with commas. Without any, all of them." },
    },
    write: ({ token, user, device }) => ({ url: withParameters(ENDPOINT, { token, user, device }) }),
    read({ url }) {
      const { token = "", user = "", device = "", ...others } = parametersOf(url);
      const isPlain = splitUrl(url).base === ENDPOINT && !url.includes("{") && !Object.keys(others)[0];
      return isPlain ? { token, user, device } : undefined;
    },
  },
  secret: { part: /(?<=[?&]user=)[^&#{]+/g, knownBy: /\/1\/messages\.json\?/ },
  limit: { most: MOST_CHARACTERS, unit: "characters" },
  pace: { perSecond: 1 },
  failures: {
    quota: {
      is: ({ status }) => status === 429,
      cause: "The month's quota of messages at Pushover is used up.",
      next_step: "Buy more at pushover.net, or wait for the first of the month and replay what has expired.",
    },
    token_refused: {
      is: ({ json }) => json.token === "invalid",
      cause: "Pushover does not know this API token.",
      next_step: "Copy it again from your application's page on pushover.net.",
      ...FINAL,
    },
    user_refused: {
      is: ({ json }) => json.user === "invalid",
      cause: "Pushover does not know this user key, or the user has no active device.",
      next_step: "Copy the key again from pushover.net, and sign in to the app on a device.",
      ...FINAL,
    },
    no_device: {
      is: ({ json }) => /no active devices/.test(String(json.info)),
      cause: "Pushover took the message, and has no device to send it to.",
      next_step: "Sign in to the app on a device, and check that its trial has not ended.",
      ...FINAL,
    },
    refused: {
      is: ({ status }) => status >= 400 && status < 500,
      cause: "Pushover refused the message.",
      next_step: "Check the parameters in the target's URL.",
      ...FINAL,
    },
  },
  waitAfter({ status, headers, now }) {
    const renewedAt = secondsIn(headers["x-limit-app-reset"]);
    if (status === 429) return renewedAt && renewedAt > now / 1000 ? renewedAt - now / 1000 : 3600;
    // The least that Pushover asks for after an error of its own.
    return Math.max(5, secondsIn(headers["retry-after"]) ?? 0);
  },
  urlProblem(url) {
    const { token, user } = parametersOf(url);
    return token && user ? undefined : `Give the API token and the user key: ${ENDPOINT}?token=…&user=….`;
  },
  render(url, { title, body, level, link, acknowledge }) {
    const { priority: asked, ...parameters } = parametersOf(url);
    const priority = priorityOf(level, Number.parseInt(asked ?? "", 10));
    // Pushover has a place for one address. The other goes into the text.
    const placed = [acknowledge, link].find((address) => address && address.length <= MOST_IN_LINK);
    const unlessPlaced = (address?: string): string | undefined => (address === placed ? undefined : address);
    const ending = linkLines({ link: unlessPlaced(link), acknowledge: unlessPlaced(acknowledge) }, MOST_CHARACTERS);
    return jsonRequest(splitUrl(url).base, {
      priority,
      ...(priority === 2 && EMERGENCY),
      ...parameters,
      html: undefined,
      title: cut(title, MOST_IN_TITLE),
      message: cut(body, MOST_CHARACTERS - ending.length) + ending,
      ...(placed && { url: placed }),
      ...(placed && placed === acknowledge && { url_title: "Acknowledge" }),
    });
  },
});

/** The URL's priority is that of bad news. It can only lower that of other news, so "Resolved" is never an emergency. */
function priorityOf(level: keyof typeof PRIORITIES, asked: number): number {
  if (Number.isNaN(asked)) return PRIORITIES[level];
  return level === "urgent" || level === "problem" ? asked : Math.min(asked, PRIORITIES[level]);
}
