export * from "@/lib/base/db/connection";
