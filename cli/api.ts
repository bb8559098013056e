import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { readLocalToken, type LocalToken as Server } from "@/lib/access/local-token-file";
import { explainProxyAnswer, notFound, TierhookError } from "@/lib/base/errors";
import type { Page } from "@/lib/base/paging";
import type { Settings } from "@/lib/base/settings";
import {
  type AnswerOf,
  type Args,
  type InputOf,
  type Prepared,
  prepare,
  type QueryOf,
  type RouteName,
  urlOf,
} from "@/server/api/client/calls";
import { type ItemOf, type ListName, preparePage, readPages } from "@/server/api/client/pages";
import { loadSettings } from "./environment";
import { reasonOf } from "./failure";

const CONNECT_MS = 10_000;
const ANSWER_MS = 300_000;

/** The REST API of a running server. A refusal is thrown as the TierhookError that it was there. */
export class Api {
  /** The settings are read for each request, as is the local token: a restarted web process has a new one. */
  constructor(private readonly settings: () => Settings) {}

  async url(): Promise<string> {
    return (await serverOf(this.settings())).url;
  }

  /** Calls a route, and gives the answer's body. */
  async call<Name extends RouteName>(name: Name, ...input: Args<InputOf<Name>>): Promise<AnswerOf<Name>> {
    return (await this.send(prepare(name, ...input))).data;
  }

  /** Follows the cursor, to the end or to `most` items. */
  list<Name extends ListName>(name: Name, query?: QueryOf<Name>, most?: number): Promise<Page<ItemOf<Name>>> {
    return readPages(this.send, preparePage(name, query), most);
  }

  /** For a request that is prepared elsewhere, or when the answer's headers are needed. */
  readonly send = async <Data>(prepared: Prepared<Data>): Promise<{ data: Data; headers: IncomingHttpHeaders }> => {
    const { url, token } = await serverOf(this.settings());
    const { origin } = new URL(url);
    const response = await request(url + urlOf(prepared), token, prepared).catch((error) => {
      throw new Error(`Tierhook does not answer at ${origin} (${error.code ?? reasonOf(error)}). Is it running?`);
    });
    return { data: (await readAnswer(response, origin)) as Data, headers: response.headers };
  };
}

/** The server that the environment names. */
export const api = new Api(loadSettings);

/** The one that TIERHOOK_URL names, or else the one on this machine. */
async function serverOf({ TIERHOOK_URL, TIERHOOK_TOKEN, TIERHOOK_DATA_DIR, PORT }: Settings): Promise<Server> {
  if (TIERHOOK_URL) {
    // The local token goes to no address but the one that its own server wrote beside it.
    if (!TIERHOOK_TOKEN) throw new TierhookError("unauthenticated", "TIERHOOK_URL needs TIERHOOK_TOKEN beside it.");
    return { url: TIERHOOK_URL.replace(/\/+$/, ""), token: TIERHOOK_TOKEN };
  }
  const local = await readLocalToken(TIERHOOK_DATA_DIR).catch((error) => {
    if (!TIERHOOK_TOKEN) throw error;
  });
  const token = TIERHOOK_TOKEN ?? local?.token;
  if (token) return { url: local?.url ?? `http://127.0.0.1:${PORT}`, token };
  throw new TierhookError(
    "unauthenticated",
    `No server has run on ${TIERHOOK_DATA_DIR}. Start \`tierhook serve\`, or name one: ` +
      "TIERHOOK_DATA_DIR for this machine, TIERHOOK_URL and TIERHOOK_TOKEN for another.",
  );
}

/** Not undici or `fetch`: compiling their parser would take as long as the rest of a command. */
function request(url: string, token: string, { method, headers, body }: Prepared): Promise<IncomingMessage> {
  const options = { method, headers: { authorization: `Bearer ${token}`, ...headers }, timeout: CONNECT_MS };
  return new Promise((resolve, reject) => {
    const outgoing = (/^https:/i.test(url) ? https : http).request(url, options, resolve);
    // This limit takes the other's place once there is a connection.
    outgoing.setTimeout(ANSWER_MS, () => outgoing.destroy(new Error("timed out")));
    outgoing.on("error", reject).end(body);
  });
}

async function readAnswer(response: IncomingMessage, origin: string): Promise<unknown> {
  const { statusCode = 0, headers } = response;
  const body = await text(response);
  const type = String(headers["content-type"]);
  if (type.startsWith("application/problem+json")) {
    const { code, detail, ...details } = JSON.parse(body);
    throw new TierhookError(code, detail, details);
  }
  if (statusCode >= 300 || type.startsWith("text/html")) {
    throw new Error(`${origin} (TIERHOOK_URL): ${explainProxyAnswer(statusCode)}`);
  }
  return type.includes("json") ? JSON.parse(body) : body;
}

/** The item with this name, or else with this id. */
export function findNamed<Item extends { id: string; name: string }>(
  page: Page<Item>,
  noun: string,
  name: string,
): Item {
  const found = page.items.find((item) => item.name === name) ?? page.items.find(({ id }) => id === name);
  if (!found) throw notFound(`${noun} "${name}"`);
  return found;
}
