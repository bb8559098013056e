export * from "@/lib/config-edit/toml/import";
