import { z } from "zod";
import { withinDeadline } from "@/lib/db/deadline";
import { TierhookError } from "@/lib/errors";
import { defineRoute, type Route } from "../route";

const tag = "System";
const HEALTH_DEADLINE_MS = 2000;

export const systemRoutes: Route[] = [
  defineRoute({
    method: "GET",
    path: "/healthz",
    role: "open",
    tag,
    summary: "200 when the database answers, else 503",
    result: z.object({ status: z.literal("ok") }),
    async handle({ ctx }) {
      await withinDeadline(ctx.db.sql("select"), HEALTH_DEADLINE_MS).catch(() => {
        throw new TierhookError("database_unavailable", "The database is not answering.");
      });
      return { status: "ok" as const };
    },
  }),
];
