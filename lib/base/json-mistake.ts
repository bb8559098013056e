export * from "@/lib/base/validate";
