import { once } from "node:events";
import { createServer } from "node:https";
import { makeCaIn } from "../support/certificates";
import { expect, test } from "./support/fixtures";
import { addTargets, postEvents, rowsOf } from "./support/scene";

/** Too long a label for DNS, so the system's resolver refuses it without asking any server. */
const NO_SUCH_HOST = `${"x".repeat(64)}.invalid`;

test("says why a name or a certificate keeps a target from being reached", async ({ page, install, receiver }) => {
  await page.goto("/");
  const ca = makeCaIn(install.root);
  const servers = [];
  async function serve(options) {
    const server = createServer(options, (_request, response) => response.end());
    servers.push(server);
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    return `https://127.0.0.1:${server.address().port}`;
  }
  const trusting = async (options) => ({ url: await serve(options), ca_cert: ca.pem });
  const cases = {
    unknown: [{ url: `http://${NO_SUCH_HOST}` }, "The host name does not resolve."],
    untrusted: [{ url: await serve(ca.issue()) }, "The certificate is not trusted."],
    expired: [await trusting(ca.issue({ days: -1 })), "The certificate has expired"],
    misnamed: [await trusting(ca.issue({ hosts: "DNS:nas.lan" })), "The certificate is for another host name."],
    mutual: [await trusting({ ...ca.issue(), ca: ca.pem, requestCert: true }), "wants a client certificate"],
    plain: [{ url: receiver.url.replace("http", "https") }, "The receiver does not speak TLS on this port."],
  };
  const quick = { retry_base_seconds: 0.05, breaker_threshold: 3, breaker_probe_seconds: 200 };
  const targets = Object.entries(cases).map(([name, [fields]]) => [name, { ...quick, ...fields }]);
  const ids = await addTargets(install, receiver, Object.fromEntries(targets));
  await postEvents(install, 1);

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("6 targets are down.");
  const row = (name) => rowsOf(page, "Targets").filter({ has: page.getByRole("link", { name, exact: true }) });
  for (const [name, [, cause]] of Object.entries(cases)) await expect(row(name)).toContainText(cause);

  await row("unknown").getByRole("button", { name: "Test" }).click();
  await expect(page.getByText("Check its spelling, or use the receiver's IP address.")).toBeVisible();

  await row("untrusted").getByRole("link", { name: "untrusted" }).click();
  await expect(page.getByText("Add your CA to this target.")).toBeVisible();
  await install.ok("PATCH", `/api/targets/${ids.untrusted}`, { ca_cert: ca.pem });
  await expect(rowsOf(page, "Deliveries")).toContainText("Delivered");
  await expect(page.getByText("Healthy", { exact: true })).toBeVisible();
  for (const server of servers) server.close().closeAllConnections();
});
