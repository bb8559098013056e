export * from "@/lib/config/configuration";
