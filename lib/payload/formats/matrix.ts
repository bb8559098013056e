import { cut } from "../cut";
import { breakUp, linkLines } from "../links";
import { jsonRequest, type ServiceAnswer, secondsIn, service } from "./format";
import { decoded, encoded, serverUrl, splitUrl } from "./url";

/** An event may have 65,536 bytes with all that servers add. A character here takes three at most. */
const MOST_CHARACTERS = 16_000;
const ROOM_URL = /^(.+)\/_matrix\/client\/(?:v3|r0)\/rooms\/([^/]*)$/;

/** With the Matrix Authentication Service, an app's token is short-lived. That of a login which asks for no refresh token lasts. */
const LASTING_TOKEN =
  "The token that Element shows can expire within minutes. For one that lasts, sign the account in with its password at `/_matrix/client/v3/login`, or ask the server's admin.";

const hasCode = (code: RegExp) => (answer: ServiceAnswer) => code.test(String(answer.json.errcode));

export const matrix = service({
  label: "Matrix",
  description: "A message in a room.",
  url_example: "https://matrix.example.com/_matrix/client/v3/rooms/!room:example.com",
  url_hint: "The homeserver's address, then `/_matrix/client/v3/rooms/` and the room's id.",
  questions: {
    ask: {
      server: {
        label: "Homeserver",
        example: "https://matrix.example.com",
        hint: `In Element: Settings, Help & About. ${LASTING_TOKEN}`,
      },
      room: {
        label: "Room id",
        example: "!AbCdEf:example.com",
        hint: "In the room's settings, under Advanced. The account must have joined it. Messages are not encrypted.",
      },
    },
    write: ({ server, room }) => ({ url: `${serverUrl(server)}/_matrix/client/v3/rooms/${encoded(room)}` }),
    read({ url }) {
      const [, server, part = ""] = ROOM_URL.exec(url) ?? [];
      const room = decoded(part);
      return server && room !== undefined && !/[{?]/.test(url) ? { server, room } : undefined;
    },
  },
  shows: { auth: { mode: "bearer" } },
  method: "PUT",
  limit: { most: MOST_CHARACTERS, unit: "characters" },
  // What Synapse allows each account, unless its admin says otherwise.
  pace: { perSecond: 0.2, burst: 10, per: ({ url, auth }) => [splitUrl(url).query, auth] },
  failures: {
    token_refused: {
      is: hasCode(/^M_(UNKNOWN|MISSING)_TOKEN$/),
      cause: "The Matrix server did not accept the access token.",
      next_step: `Give the target a new one, as bearer authentication. ${LASTING_TOKEN.replaceAll("`", "")}`,
    },
    forbidden: {
      is: hasCode(/^M_(FORBIDDEN|NOT_FOUND)$/),
      cause: "The Matrix account may not write in this room.",
      next_step: "Check the room's id, invite the account, and have it join.",
    },
    not_a_homeserver: {
      is: ({ status }) => status === 404 || status === 405,
      cause: "No Matrix server answers at this address.",
      next_step: "Use the homeserver's own address, which often differs from the domain in a user's name.",
    },
  },
  waitAfter: ({ json }) => (secondsIn(json.retry_after_ms) ?? 0) / 1000 || undefined,
  urlProblem(url) {
    const [, server, room = ""] = ROOM_URL.exec(splitUrl(url).base) ?? [];
    if (server && /^(!|%21|x$)/.test(room)) return undefined;
    return "Give the room's id, which starts with !, not a #name. The URL ends in /_matrix/client/v3/rooms/<id>.";
  },
  render(url, message, sendId) {
    const { base, query } = splitUrl(url);
    const ending = linkLines(message, MOST_CHARACTERS);
    // A server that does not know `m.mentions` still looks for @room in the text.
    const text = breakUp(`${message.title}\n${message.body}`, /(?<!\w)@(?=\w)/g);
    return jsonRequest(`${base}/send/m.room.message/${sendId}${query}`, {
      // A notice makes no sound.
      msgtype: message.level === "quiet" ? "m.notice" : "m.text",
      body: cut(text, MOST_CHARACTERS - ending.length) + ending,
      "m.mentions": {},
    });
  },
});
