import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { freePort } from "./processes";
import { tempDir } from "./temp-dir";

const PROGRAMS = {
  nginx: {
    args: (dir) => ["-p", dir, "-e", "stderr", "-c", join(dir, "config")],
    config: (port, site) => `
      daemon off; master_process off; pid nginx.pid;
      events {}
      http {
        access_log off;
        ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`).join(" ")}
        server { listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; ${site} }
      }`,
  },
  caddy: {
    args: () => ["run", "--adapter", "caddyfile", "--config", "config"],
    config: (port, site) => `{
        admin off
        auto_https off
      }
      https://:${port} {
        bind 127.0.0.1
        tls cert.pem key.pem
        ${site}
      }`,
  },
};

/** Runs nginx or Caddy with TLS on loopback until the test ends, with `site` as its server's settings. Gives its origin. */
export async function startProxy(program, site, { cert, key }) {
  const [dir, port] = [tempDir(), await freePort()];
  const { args, config } = PROGRAMS[program];
  const files = { config: config(port, site), "cert.pem": cert, "key.pem": key };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  const child = spawn(program, args(dir), { cwd: dir, env: { PATH: `${process.env.PATH}:/usr/sbin`, HOME: dir } });
  const closed = once(child, "close");
  onTestFinished(() => child.kill("SIGKILL") && closed);
  let output = "";
  child.stderr.on("data", (text) => {
    output += text;
  });
  const state = () => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => socket.destroy() && "listening",
      () => output,
    );
  };
  await expect.poll(state).toBe("listening");
  return `https://127.0.0.1:${port}`;
}
