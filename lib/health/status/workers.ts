export * from "@/lib/config-edit/lacks";
