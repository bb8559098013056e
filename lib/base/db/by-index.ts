export * from "@/lib/base/db/database";
