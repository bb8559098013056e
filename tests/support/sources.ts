/** Adds a source to a test's app. `send` calls its address with no token, and gives the status and the text. */
export async function addSource(app, name, kind = "generic", fields = {}) {
  const source = await app.ok("POST", "/api/sources", { name, kind, ...fields });
  const send = async (body?, { headers = {}, method = "POST", after = "", path = source.path } = {}) => {
    const raw = body?.constructor === Object || Array.isArray(body) ? JSON.stringify(body) : body;
    const response = await fetch(app.url + path + after, { method, headers, body: raw });
    return { status: response.status, headers: response.headers, text: await response.text() };
  };
  return { ...source, address: app.url + source.path, send, read: () => app.ok("GET", `/api/sources/${source.id}`) };
}

export const storedEvents = (app) => app.sql("select * from events order by seq");
