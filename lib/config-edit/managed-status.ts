import { z } from "zod";
import type { Context } from "@/lib/base/context";
import type { Role } from "@/lib/base/roles";

const SEAL_LABEL = "managed file";

const errorSchema = z.object({
  message: z.string(),
  errors: z.array(z.object({ path: z.string(), message: z.string(), reason: z.string().optional() })),
});
type FileError = z.output<typeof errorSchema>;

export const managedFileSchema = z.object({
  path: z.string(),
  read_at: z.iso.datetime(),
  error: errorSchema.nullable().describe("Why the last reading was refused. What was loaded before is still in force."),
});
export type ManagedFile = z.output<typeof managedFileSchema>;

export async function managedFileStatus(ctx: Context, role: Role): Promise<ManagedFile | null> {
  const row = await ctx.db.prisma.managedFile.findFirst();
  if (!row) return null;
  const status = { path: row.path, read_at: row.readAt.toISOString() };
  if (!row.sealedError) return { ...status, error: null };
  if (role === "admin") return { ...status, error: JSON.parse(ctx.keyring.open(row.sealedError, SEAL_LABEL)) };
  return { ...status, error: { message: "The file was refused. An admin can see why.", errors: [] } };
}

export async function recordReading(ctx: Context, path: string, error: FileError | null): Promise<void> {
  const row = { path, readAt: new Date(), sealedError: error && ctx.keyring.seal(JSON.stringify(error), SEAL_LABEL) };
  await ctx.db.prisma.managedFile.upsert({ where: { id: true }, create: row, update: row });
}
