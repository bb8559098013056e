import type { IncomingHttpHeaders } from "node:http";
import { type Dispatcher, request } from "undici";
import { readLocalToken } from "@/lib/access/local-token";
import { TierhookError } from "@/lib/base/errors";
import type { Page } from "@/lib/base/paging";
import { explainProxyAnswer } from "@/lib/base/proxy-answer";
import type { Settings } from "@/lib/base/settings";
import { loadSettings } from "./environment";
import { reasonOf } from "./failure";

const PAGE_LIMIT = 1000;

type Query = Record<string, string | number | boolean | undefined>;

interface Sent {
  query?: Query;
  /** A string goes as it is; anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string | undefined>;
}

/** The REST API of a running server. A refusal is thrown as the TierhookError that it was there. */
export interface Api {
  url: string;
  exchange<Body>(method: string, path: string, sent?: Sent): Promise<{ body: Body; headers: IncomingHttpHeaders }>;
  send<Body>(method: string, path: string, sent?: Sent): Promise<Body>;
  get<Body>(path: string, query?: Query): Promise<Body>;
  /** Follows the cursor, to the end or to `most` items. */
  list<Item>(path: string, query?: Query, most?: number): Promise<Page<Item>>;
}

/** The server that TIERHOOK_URL names, or else the one on this machine. */
export async function connect(settings: Settings = loadSettings()): Promise<Api> {
  const { TIERHOOK_URL, TIERHOOK_TOKEN, TIERHOOK_DATA_DIR } = settings;
  if (TIERHOOK_URL) {
    // The local token goes to no address but the one that its own server wrote beside it.
    if (!TIERHOOK_TOKEN) throw new TierhookError("unauthenticated", "TIERHOOK_URL needs TIERHOOK_TOKEN beside it.");
    return apiAt(TIERHOOK_URL, TIERHOOK_TOKEN);
  }
  const local = await readLocalToken(TIERHOOK_DATA_DIR).catch((error) => {
    if (!TIERHOOK_TOKEN) throw error;
  });
  const token = TIERHOOK_TOKEN ?? local?.token;
  if (token) return apiAt(local?.url ?? `http://127.0.0.1:${settings.PORT}`, token);
  throw new TierhookError(
    "unauthenticated",
    `No server has run on ${TIERHOOK_DATA_DIR}. Start \`tierhook serve\`, or name one: ` +
      "TIERHOOK_DATA_DIR for this machine, TIERHOOK_URL and TIERHOOK_TOKEN for another.",
  );
}

function apiAt(base: string, token: string): Api {
  const url = base.replace(/\/+$/, "");
  const { origin } = new URL(url);

  async function exchange<Body>(method: string, path: string, { query = {}, body, headers }: Sent = {}) {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const response = await request(url + path, {
      method,
      query: Object.fromEntries(given),
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    }).catch((error) => {
      throw new Error(`Tierhook does not answer at ${origin} (${error.code ?? reasonOf(error)}). Is it running?`);
    });
    return { body: (await readAnswer(response, origin)) as Body, headers: response.headers };
  }

  const send: Api["send"] = async (method, path, sent) => (await exchange<never>(method, path, sent)).body;
  const get: Api["get"] = (path, query) => send("GET", path, { query });

  async function list<Item>(path: string, query?: Query, most = Number.POSITIVE_INFINITY): Promise<Page<Item>> {
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const page = await get<Page<Item>>(path, { ...query, cursor, limit: Math.min(most - items.length, PAGE_LIMIT) });
      items.push(...page.items);
      cursor = page.next_cursor ?? undefined;
    } while (cursor && items.length < most);
    return { items, next_cursor: cursor ?? null };
  }

  return { url, exchange, send, get, list };
}

async function readAnswer({ statusCode, headers, body }: Dispatcher.ResponseData, origin: string): Promise<unknown> {
  const text = await body.text();
  const type = String(headers["content-type"]);
  if (type.startsWith("application/problem+json")) {
    const { code, detail, ...details } = JSON.parse(text);
    throw new TierhookError(code, detail, details);
  }
  if (statusCode >= 300 || type.startsWith("text/html")) {
    throw new Error(`${origin} (TIERHOOK_URL): ${explainProxyAnswer(statusCode)}`);
  }
  return type.includes("json") ? JSON.parse(text) : text;
}
