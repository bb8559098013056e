import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo, Server as SocketServer } from "node:net";
import { networkInterfaces } from "node:os";
import { cannotStart } from "@/lib/base/errors";
import { DRAIN_MS } from "@/lib/base/process";

export interface Urls {
  local: string;
  lan: string[];
}

const EVERY_INTERFACE = ["::", "0.0.0.0"];

export async function listen(server: SocketServer, port: number, host: string | undefined): Promise<AddressInfo> {
  try {
    await once(server.listen({ port, host, backlog: 4096 }), "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const reasons: Record<string, string> = {
      EADDRINUSE: `Port ${port} is in use by another program. Stop that, or set PORT to a free port.`,
      EACCES: `This user may not listen on port ${port}. Set PORT to 1024 or above.`,
    };
    const otherwise = `TIERHOOK_HOST is ${host}, which this machine cannot listen on (${code}).`;
    throw cannotStart(reasons[code ?? ""] ?? otherwise);
  }
  return server.address() as AddressInfo;
}

/** Takes no new connections, and gives the requests in flight their time. */
export async function drain(server: Server): Promise<void> {
  const closed = once(server.close(), "close");
  const idle = setInterval(() => server.closeIdleConnections(), 25);
  const overdue = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await closed;
  clearInterval(idle);
  clearTimeout(overdue);
}

/** Where the server is reached from this machine, and from others. */
export function urlsOf({ address, family, port }: AddressInfo): Urls {
  if (!EVERY_INTERFACE.includes(address)) {
    return { local: `http://${family === "IPv6" ? `[${address}]` : address}:${port}`, lan: [] };
  }
  const lan = Object.entries(networkInterfaces())
    .filter(([name]) => !/^(docker|br-|veth|virbr)/.test(name))
    .flatMap(([, addresses]) => addresses ?? [])
    .filter((entry) => entry.family === "IPv4" && !entry.internal);
  return { local: `http://127.0.0.1:${port}`, lan: lan.map((entry) => `http://${entry.address}:${port}`) };
}
