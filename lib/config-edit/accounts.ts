export * from "@/lib/config-edit/tree";
