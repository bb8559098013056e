export * from "@/lib/config-edit/blocks";
