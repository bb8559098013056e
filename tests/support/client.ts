import { Agent, request } from "undici";

export const ADMIN_TOKEN = "test-admin-token-0123456789abcdef";

// Not `fetch`, whose streams take more time than most answers do.
const dispatcher = new Agent();

/** A REST client. A string or Buffer body is sent as it is; JSON answers come back parsed. */
export function apiClient(url, defaultToken = ADMIN_TOKEN) {
  async function call(method, path, body?, { token = defaultToken, headers = {} } = {}) {
    const raw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
    const response = await request(url + path, {
      method,
      body: raw ? body : JSON.stringify(body),
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers },
      dispatcher,
    });
    const text = await response.body.text();
    const answer = { status: response.statusCode, headers: new Headers(response.headers), text };
    return { ...answer, body: answer.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text };
  }

  /** The answer's body; anything but a 2xx fails the test. */
  async function ok(method, path, body?, options?) {
    const answer = await call(method, path, body, options);
    if (answer.status >= 300) throw new Error(`${method} ${path} answered ${answer.status}: ${answer.text}`);
    return answer.body;
  }

  return { call, ok };
}
