export * from "@/lib/config-edit/preview";
