export * from "@/lib/base/process";
