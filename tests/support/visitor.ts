import { request } from "undici";
import { PASSWORD } from "./access";

/** What a browser does about cookies and sign-in. `always` is sent with each request: a Host, or a proxy's headers. */
export function visitor(base, always = {}) {
  const jar = new Map();

  async function visit(path, { form, json, method = form || json ? "POST" : "GET", headers = {} } = {}) {
    const answer = await request(new URL(path, base), {
      method,
      body: form ? new URLSearchParams(form).toString() : JSON.stringify(json),
      headers: {
        ...always,
        cookie: [...jar].map((pair) => pair.join("=")).join("; "),
        "content-type": form ? "application/x-www-form-urlencoded" : "application/json",
        ...headers,
      },
    });
    const cookies = [answer.headers["set-cookie"] ?? []].flat();
    for (const [, name, value] of cookies.map((line) => /^([^=]+)=([^;]*)/.exec(line))) {
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    return { status: answer.statusCode, headers: answer.headers, cookies, text: await answer.body.text() };
  }

  /** Posts one of next-auth's forms as its own client does. `url` is where that would go next. */
  async function submit(action, form = {}) {
    const { csrfToken } = JSON.parse((await visit("/api/auth/csrf")).text);
    const answer = await visit(`/api/auth/${action}`, { form: { csrfToken, json: "true", ...form } });
    const url = new URL(JSON.parse(answer.text).url, base);
    return { ...answer, url, error: url.searchParams.get("error") };
  }

  return {
    jar,
    visit,
    submit,
    signIn: (email, password = PASSWORD, more = {}) => submit("callback/credentials", { email, password, ...more }),
    me: async () => JSON.parse((await visit("/api/me")).text),
  };
}
