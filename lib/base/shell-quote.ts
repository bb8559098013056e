export * from "@/lib/base/encoding";
