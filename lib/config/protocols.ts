export * from "@/lib/config/fields";
