export * from "@/lib/base/errors";
